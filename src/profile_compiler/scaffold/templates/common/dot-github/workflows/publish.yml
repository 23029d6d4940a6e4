# After a merge: signs the commit's bundles, and makes them the live release.
# It does nothing until the repository has the variable PROFILES_DESTINATION, such as s3://bucket/profiles.
name: Publish profiles
on:
  push:
    branches: [main]
permissions:
  contents: read
concurrency: publish-profiles
jobs:
  publish:
    if: vars.PROFILES_DESTINATION != ''
    runs-on: ubuntu-latest
    # Keep the secrets in this environment, and let only main use it.
    environment: production
    steps:
      - uses: actions/checkout@v6
        with:
          # The history shows that this commit is not older than the live one.
          fetch-depth: 0
          persist-credentials: false
      # Replace OWNER with the account that hosts profile-compiler, and main with a commit that you trust.
      - uses: OWNER/profile-compiler@main
        with:
          publish: ${{ vars.PROFILES_DESTINATION }}
          # Make it with `openssl genpkey -algorithm ed25519`.
          signing-key: ${{ secrets.PROFILE_COMPILER_SIGNING_KEY }}
        # For S3. Another store has its own variables, and an earlier step can log in instead.
        env:
          AWS_ACCESS_KEY_ID: ${{ secrets.AWS_ACCESS_KEY_ID }}
          AWS_SECRET_ACCESS_KEY: ${{ secrets.AWS_SECRET_ACCESS_KEY }}
          AWS_REGION: ${{ vars.AWS_REGION || 'us-east-1' }}
