# After a merge: the one job that holds a key checks the secrets, and the bundles are published.
name: Publish profiles
on:
  push:
    branches: [main]
permissions:
  contents: read
concurrency: publish-profiles
jobs:
  publish:
    runs-on: ubuntu-latest
    # Keep the key among this environment's secrets, and let only main use the environment.
    environment: production
    steps:
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
      - uses: ./ # In another repository: OWNER/profile-compiler@main
      - name: Install sops
        run: |
          GOBIN="$RUNNER_TEMP/sops" go install github.com/getsops/sops/v3/cmd/sops@v3.13.1
          echo "$RUNNER_TEMP/sops" >> "$GITHUB_PATH"
      - name: Verify the secrets
        run: profile-compiler secrets verify
        env:
          # The example's key is public. A real one is a secret named SOPS_AGE_KEY.
          SOPS_AGE_KEY_FILE: ${{ github.workspace }}/examples/THROWAWAY-age-key.txt
      - name: Build
        run: profile-compiler build --env prod --gzip
      - uses: actions/upload-artifact@v7
        with:
          name: bundles
          path: dist/prod/
          if-no-files-found: error
