export { default } from "../../loaders/typescript/eslint.config.mjs";
