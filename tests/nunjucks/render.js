// Reads {texts, data} as JSON, and writes what Nunjucks makes of each text.
const nunjucks = require("nunjucks");

const { texts, data } = JSON.parse(require("node:fs").readFileSync(0, "utf8"));
const environment = new nunjucks.Environment(null, { autoescape: false });
console.log(JSON.stringify(texts.map((text) => environment.renderString(text, structuredClone(data)))));
