name: Release

# A tag drafts a release. A run by hand only builds and checks the packages.
on:
  push:
    tags: ["v*"]
  workflow_dispatch:

permissions:
  contents: read

defaults:
  run:
    shell: bash

env:
  RUSTUP_TOOLCHAIN: 1.95.0
  CARGO_INCREMENTAL: 0
  # So that Windows needs no Visual C++ runtime.
  CARGO_TARGET_X86_64_PC_WINDOWS_MSVC_RUSTFLAGS: -C target-feature=+crt-static

jobs:
  packages:
    strategy:
      fail-fast: false
      matrix:
        runner: [ubuntu-24.04, ubuntu-24.04-arm, macos-15, macos-15-intel, windows-2025]
    runs-on: ${{ matrix.runner }}
    timeout-minutes: 90
    steps:
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
      - uses: actions/setup-node@v6
        with:
          node-version: 22
      - run: rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile minimal
      - name: Check that the tag is the version
        if: github.ref_type == 'tag'
        run: test "v$(node -p 'require("./editors/vscode/package.json").version')" = "$GITHUB_REF_NAME"
      # A program needs a glibc as new as the one that it was built with. Debian 11 has 2.31.
      - name: Build, pack and check on Linux
        if: runner.os == 'Linux'
        run: |
          docker run --rm --user "$(id -u):$(id -g)" --volume "$PWD:/source" --workdir /source \
            --env CARGO_HOME=/tmp/cargo "rust:$RUSTUP_TOOLCHAIN-bullseye" cargo build --release --locked --bin emendo
          cargo xtask dist --check target/release/emendo
      - name: Build, pack and check on macOS and Windows
        if: runner.os != 'Linux'
        run: cargo xtask dist --check
      - uses: actions/upload-artifact@v7
        with:
          name: ${{ matrix.runner }}
          path: target/dist
          if-no-files-found: error

  draft:
    if: github.event_name == 'push'
    needs: packages
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v8
        with:
          path: built
      - name: Gather the packages
        run: |
          mkdir release
          for folder in built/*; do
            (cd "$folder" && sha256sum --check SHA256SUMS)
            cp "$folder"/emendo-* release
          done
          # Each system packs the Neovim plugin. This is the copy that was tried.
          cp built/ubuntu-24.04/emendo-*-nvim.tar.gz release
          cd release
          sha256sum emendo-* > SHA256SUMS
      - name: Draft the release
        env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
        run: gh release create "$GITHUB_REF_NAME" release/* --draft --verify-tag --generate-notes
