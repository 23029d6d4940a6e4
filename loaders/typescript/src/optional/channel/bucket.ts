/** A channel in S3. Amazon's library finds the credentials and signs an address, which is read like any other. */

import { BundleError } from "../../errors.js";
import { unreadable } from "./store.js";
import type { Locate } from "./web.js";

const NEEDS = "@aws-sdk/client-s3 and @aws-sdk/s3-request-presigner";

function setting(...names: string[]): string | undefined {
  return names.map((name) => process.env[name]).find(Boolean);
}

export function bucketEndpoint(): string | undefined {
  return setting("AWS_ENDPOINT_URL_S3", "AWS_ENDPOINT_URL", "AWS_ENDPOINT");
}

function libraries() {
  try {
    /* eslint-disable @typescript-eslint/no-require-imports -- They are optional. */
    const s3 = require("@aws-sdk/client-s3") as typeof import("@aws-sdk/client-s3");
    const signer = require("@aws-sdk/s3-request-presigner") as typeof import("@aws-sdk/s3-request-presigner");
    return { s3, signer };
  } catch {
    throw new BundleError(`a channel in S3 needs the packages ${NEEDS}; install them`);
  }
}

export function inBucket({ hostname, pathname }: URL): Locate {
  const { s3, signer } = libraries();
  const client = new s3.S3Client({
    region: setting("AWS_REGION", "AWS_DEFAULT_REGION") ?? "us-east-1",
    endpoint: bucketEndpoint(),
    forcePathStyle: bucketEndpoint() !== undefined,
    // One from ~/.aws would escape the check for plain HTTP.
    ignoreConfiguredEndpointUrls: true,
    responseChecksumValidation: "WHEN_REQUIRED",
  });
  return async (name) => {
    try {
      const file = { Bucket: hostname, Key: `${decodeURIComponent(pathname)}/${name}`.slice(1) };
      return new URL(await signer.getSignedUrl(client, new s3.GetObjectCommand(file)));
    } catch {
      throw unreadable(name, "no credentials were found, or the region or the endpoint is not valid");
    }
  };
}
