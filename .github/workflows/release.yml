name: Release

on:
  push:
    tags: ["v*"]

permissions:
  contents: read

jobs:
  test:
    uses: ./.github/workflows/test.yml

  publish:
    needs: test
    runs-on: ubuntu-24.04
    timeout-minutes: 30
    permissions:
      contents: write # the GitHub release
      id-token: write # the keyless signature
    steps:
      - uses: actions/checkout@de0fac2e4500dabe0009e67214ff5f5447ce83dd # v6.0.2
        with:
          persist-credentials: false
      - name: Check the address and the tag
        run: |
          reference=$(make --silent reference)
          if [[ $reference == *example.com* ]]; then
            echo "::error::Set the registry address in metadata.yml: see docs/development.md"
            exit 1
          fi
          if [[ $reference != *":$GITHUB_REF_NAME" ]]; then
            echo "::error::The tag $GITHUB_REF_NAME is not the version in Cargo.toml"
            exit 1
          fi
          echo "REFERENCE=$reference" >> "$GITHUB_ENV"
      - uses: mamba-org/setup-micromamba@v2
        with:
          init-shell: none
      - uses: sigstore/cosign-installer@6f9f17788090df1f26f669e9d70d6ae9567deba6 # v4.1.2
      - uses: kubewarden/github-actions/syft-installer@143b9e4b11ddc47370482267383586e6f1bc7efe # v7.0.1
      - name: Build the module and the archive
        run: make test-dist
      - name: Write the SBOM
        run: syft scan file:Cargo.lock --output spdx-json=sbom.spdx.json
      - name: Log in
        env:
          USERNAME: ${{ secrets.REGISTRY_USERNAME }}
          PASSWORD: ${{ secrets.REGISTRY_PASSWORD }}
        run: cosign login "${REFERENCE%%/*}" --username "$USERNAME" --password-stdin <<< "$PASSWORD"
      - name: Push the module and the chart
        shell: bash # for pipefail
        run: make push ORAS_FLAGS=--export-manifest=manifest.json 2>&1 | tee push.log
      - name: Sign
        # By digest, since a tag can move. Kubewarden reads cosign's older signature layout.
        run: |
          digest=$(sha256sum manifest.json | cut -d ' ' -f 1)
          cosign sign --yes --new-bundle-format=false --use-signing-config=false \
            "${REFERENCE%:*}@sha256:$digest"
          chart_digest=$(sed -n 's/^Digest: //p' push.log | tail -n 1)
          cosign sign --yes "${REFERENCE%/*}/spark-sizing@$chart_digest"
          cosign sign-blob --yes --bundle sbom.spdx.json.sigstore sbom.spdx.json
      - name: Create the release
        env:
          GH_TOKEN: ${{ github.token }}
        run: |
          gh release create "$GITHUB_REF_NAME" --verify-tag --generate-notes \
            annotated-policy.wasm policy.yaml target/spark-sizing-*.tgz target/dist/*.tar.gz \
            sbom.spdx.json sbom.spdx.json.sigstore
