import { defineConfig } from "vitest/config";

export default defineConfig({
  test: {
    include: ["test/**/*.test.js"],
    testTimeout: 120_000,
    hookTimeout: 120_000,
    env: {
      AWS_EC2_METADATA_DISABLED: "true",
      CDK_DISABLE_CLI_TELEMETRY: "true",
      AWS_ENDPOINT_URL: "http://127.0.0.1:7480",
      AWS_REGION: "us-east-1",
      AWS_ACCESS_KEY_ID: "testkey",
      AWS_SECRET_ACCESS_KEY: "testsecret",
    },
  },
});
