# Builds every addon, packs each once, tests it from its tarball on its own platform, and publishes those tarballs.
# A run started by hand stops before publishing.
name: Release

on:
  push:
    tags: ['v*']
  workflow_dispatch:

permissions:
  contents: read

defaults:
  run:
    shell: bash

jobs:
  build:
    strategy:
      matrix:
        include:
          - os: ubuntu-24.04
            platforms: linux-x64-gnu linux-arm64-gnu linux-x64-musl linux-arm64-musl darwin-arm64 darwin-x64
          - os: windows-2025
            platforms: win32-x64-msvc
    runs-on: ${{ matrix.os }}
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-node@v5
        with:
          node-version: 24
      - run: node scripts/build-all.js ${{ matrix.platforms }}
      - uses: actions/upload-artifact@v6
        with:
          name: addons-${{ matrix.os }}
          path: clawbrief.*.node
          if-no-files-found: error

  pack:
    needs: build
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-node@v5
        with:
          node-version: 24
      - name: The tag names the package's version
        if: github.ref_type == 'tag'
        run: test "$GITHUB_REF_NAME" = "v$(node -p "require('./package.json').version")"
      - uses: actions/download-artifact@v7
        with:
          pattern: addons-*
          merge-multiple: true
      - name: Pack the addons as they were built, and clawbrief within ClawHub's limits
        run: |
          node scripts/pack.js packed
          for addon in clawbrief.*.node; do
            platform=${addon#clawbrief.}
            tar -xzOf "packed/clawbrief-${platform%.node}"-*.tgz "package/$addon" | cmp - "$addon"
          done
      - uses: actions/upload-artifact@v6
        with:
          name: package
          path: packed/*.tgz
          if-no-files-found: error

  test:
    needs: pack
    name: test ${{ matrix.platform }}
    strategy:
      fail-fast: false
      matrix:
        include:
          - { platform: linux-x64-gnu, os: ubuntu-24.04 }
          - { platform: linux-arm64-gnu, os: ubuntu-24.04-arm }
          - { platform: linux-x64-musl, os: ubuntu-24.04 }
          - { platform: linux-arm64-musl, os: ubuntu-24.04-arm }
          - { platform: darwin-arm64, os: macos-15 }
          - { platform: darwin-x64, os: macos-15-intel }
          - { platform: win32-x64-msvc, os: windows-2025 }
    runs-on: ${{ matrix.os }}
    env:
      ADDON: clawbrief.${{ matrix.platform }}.node
      PACKAGE: clawbrief-${{ matrix.platform }}
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-node@v5
        with:
          node-version: 24
      - uses: actions/download-artifact@v7
        with:
          name: package
      - name: Take this platform's addon from its tarball
        run: tar -xzf "$PACKAGE"-*.tgz --strip-components=1 "package/$ADDON"
      - run: npm ci --ignore-scripts
      - name: Install the model that the tests use
        if: ${{ !endsWith(matrix.platform, '-musl') }}
        run: node bin/clawbrief.js model install
        env:
          CLAWBRIEF_MODEL_DIR: target/model
      - name: Rust tests
        if: ${{ !endsWith(matrix.platform, '-musl') }}
        run: cargo test --locked --workspace
      - name: JavaScript tests
        if: ${{ !endsWith(matrix.platform, '-musl') }}
        run: node --test __test__/*.test.js
      - name: JavaScript tests, on Alpine
        if: endsWith(matrix.platform, '-musl')
        run: docker run --rm -e CI -v "$PWD:/clawbrief" -w /clawbrief node:24-alpine sh -c 'apk add -q bash git && CLAWBRIEF_MODEL_DIR=target/model node bin/clawbrief.js model install && node --test __test__/*.test.js'
      - name: Gateway tests
        if: endsWith(matrix.platform, '-gnu')
        run: |
          # They run in a network namespace of their own, which Ubuntu denies to ordinary users.
          sudo sysctl -w kernel.apparmor_restrict_unprivileged_userns=0
          npm run test:gateway
      - name: No test replaced the addon
        run: tar -xzOf "$PACKAGE"-*.tgz "package/$ADDON" | cmp - "$ADDON"

  publish:
    needs: test
    if: github.event_name == 'push'
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/setup-node@v5
        with:
          node-version: 24
      - uses: actions/download-artifact@v7
        with:
          name: package
      - name: Publish the addons that were tested, and then the package that needs them
        env:
          NPM_TOKEN: ${{ secrets.NPM_TOKEN }}
        run: |
          registry=$(npm config get registry)
          npm config set "${registry#https:}:_authToken" "$NPM_TOKEN"
          for tarball in ./clawbrief-[a-z]*.tgz ./clawbrief-[0-9]*.tgz; do
            npm publish "$tarball"
          done
