# Builds the program for Windows, macOS and Linux, and for a version tag attaches the archives to a
# draft release. This workflow is linted, and has not been run.
name: Release

on:
  push:
    tags: ["v*"]
  workflow_dispatch:

permissions:
  contents: read

defaults:
  run:
    shell: bash

jobs:
  build:
    strategy:
      fail-fast: false
      matrix:
        include:
          # The static C runtime spares users from installing Visual C++'s.
          - { runner: windows-latest, target: x86_64-pc-windows-msvc, flags: -C target-feature=+crt-static }
          - { runner: macos-latest, target: aarch64-apple-darwin }
          - { runner: macos-latest, target: x86_64-apple-darwin }
          # A program needs a glibc at least as new as the one that it was built on.
          - { runner: ubuntu-22.04, target: x86_64-unknown-linux-gnu }
    runs-on: ${{ matrix.runner }}
    env:
      TARGET: ${{ matrix.target }}
      RUSTFLAGS: ${{ matrix.flags }}
      RUSTUP_TOOLCHAIN: "1.95"
    steps:
      - uses: actions/checkout@v4
      - name: Build
        run: |
          rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile minimal --target "$TARGET"
          cargo build --locked --release --target "$TARGET"
      - name: Grow and check a shirt
        if: matrix.target != 'x86_64-apple-darwin'
        run: |
          "target/$TARGET/release/muslin" new demo
          "target/$TARGET/release/muslin" grow demo/bodies/human.glb shirt --out grown
      - name: Pack
        run: |
          mkdir muslin
          cp -R README.md LICENSE docs screenshots assets/godot muslin/
          if [ "$RUNNER_OS" = Windows ]; then
            cp "target/$TARGET/release/muslin.exe" muslin/
            7z a "muslin-$TARGET.zip" muslin
          else
            cp "target/$TARGET/release/muslin" muslin/
            tar -czf "muslin-$TARGET.tar.gz" muslin
          fi
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.target }}
          path: muslin-${{ matrix.target }}.*
          if-no-files-found: error

  publish:
    if: github.ref_type == 'tag'
    needs: build
    runs-on: ubuntu-latest
    permissions:
      contents: write
    env:
      GH_TOKEN: ${{ github.token }}
      GH_REPO: ${{ github.repository }}
    steps:
      - uses: actions/download-artifact@v4
        with:
          merge-multiple: true
      - run: |
          sha256sum muslin-* > SHA256SUMS
          gh release create "$GITHUB_REF_NAME" --draft --verify-tag --generate-notes muslin-* SHA256SUMS
