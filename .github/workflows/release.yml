# Builds the archives, the wheels and the JMH profiler. For a tag, it drafts a release with them.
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
  dependencies:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v4
      - run: cargo install --locked cargo-deny
      - run: cargo deny --locked check

  program:
    strategy:
      matrix:
        include:
          - { runner: ubuntu-24.04, target: x86_64-unknown-linux-musl }
          - { runner: ubuntu-24.04-arm, target: aarch64-unknown-linux-musl }
          - { runner: macos-15, target: aarch64-apple-darwin }
          - { runner: macos-15-intel, target: x86_64-apple-darwin }
          - { runner: windows-2025, target: x86_64-pc-windows-msvc }
    runs-on: ${{ matrix.runner }}
    env:
      TARGET: ${{ matrix.target }}
      BINARY: target/${{ matrix.target }}/release/jheft${{ contains(matrix.target, 'windows') && '.exe' || '' }}
      CARGO_PROFILE_RELEASE_STRIP: symbols
      # Windows then needs no Visual C++ runtime.
      CARGO_TARGET_X86_64_PC_WINDOWS_MSVC_RUSTFLAGS: -C target-feature=+crt-static
      # A static program runs on any Linux, so its wheel is tagged for both C libraries.
      WHEEL_OPTIONS: ${{ contains(matrix.target, 'linux') && '--compatibility manylinux_2_17 musllinux_1_1' || '' }}
    steps:
      - uses: actions/checkout@v4
      - if: runner.os == 'Linux'
        run: |
          sudo apt-get update
          sudo apt-get install --yes musl-tools
          echo "CC_${TARGET//-/_}=musl-gcc" >>"$GITHUB_ENV"
      - run: rustup update stable && rustup default stable && rustup target add "$TARGET"
      - run: cargo build --release --locked --target "$TARGET"
      - name: Check that it is static
        if: runner.os == 'Linux'
        run: file "$BINARY" | grep -E 'static(ally|-pie) linked'
      - name: Check that the tag is its version
        if: github.ref_type == 'tag'
        run: test "$("$BINARY" --version)" = "jheft ${GITHUB_REF_NAME#v}"
      - name: Run the main job
        run: '"$BINARY" examples/shop/shop.jfr | grep Spelling.distance'
      - run: scripts/make-archive "$BINARY" "$TARGET" dist
      - name: Build the wheel
        run: |
          read -ra options <<<"$WHEEL_OPTIONS"
          pipx run maturin build --release --target "$TARGET" --out dist ${options[@]+"${options[@]}"}
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.target }}
          path: dist

  jmh:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-java@v4
        with: { distribution: temurin, java-version: 8 }
      - run: mvn --batch-mode -f jmh/pom.xml package
      - uses: actions/upload-artifact@v4
        with:
          name: jmh
          path: jmh/target/*.jar

  release:
    if: github.ref_type == 'tag'
    needs: [dependencies, program, jmh]
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v4
        with: { path: dist, merge-multiple: true }
      - run: cd dist && sha256sum -- * >../SHA256SUMS
      - run: gh release create "$GITHUB_REF_NAME" --draft --title "$GITHUB_REF_NAME" --notes "See CHANGELOG.md." dist/* SHA256SUMS
        env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
