name: release

on:
  push:
    tags: ["v*"]

permissions:
  contents: read

jobs:
  build:
    strategy:
      matrix:
        include:
          # The oldest images, so that the command runs on the oldest glibc.
          - { os: ubuntu-22.04, target: x86_64-unknown-linux-gnu }
          - { os: ubuntu-22.04-arm, target: aarch64-unknown-linux-gnu }
          - { os: windows-latest, target: x86_64-pc-windows-msvc }
          - { os: macos-15, target: aarch64-apple-darwin }
          - { os: macos-15-intel, target: x86_64-apple-darwin }
    runs-on: ${{ matrix.os }}
    timeout-minutes: 60
    defaults:
      run:
        shell: bash
    env:
      # One of the names that `cargo binstall groupshared-cli` looks for.
      NAME: groupshared-cli-${{ matrix.target }}-${{ github.ref_name }}
      # Windows then needs no Visual C++ runtime.
      CARGO_TARGET_X86_64_PC_WINDOWS_MSVC_RUSTFLAGS: -C target-feature=+crt-static
    steps:
      - uses: actions/checkout@v4
      - run: cargo install --locked --path crates/cli --target ${{ matrix.target }} --root installed
      - name: Test the command, and that the tag is its version
        run: |
          test "$(installed/bin/groupshared --version)" = "groupshared ${GITHUB_REF_NAME#v}"
          installed/bin/groupshared test tests examples --device cpu
      - name: Pack
        run: |
          mkdir "$NAME" archives
          cp installed/bin/* README.md CHANGELOG.md LICENSE-* "$NAME"
          if [ "$RUNNER_OS" = Windows ]; then
            7z a "archives/$NAME.zip" "$NAME"
          else
            tar -czf "archives/$NAME.tgz" "$NAME"
          fi
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.target }}
          path: archives

  # Not with the command's static C runtime: on Windows, Ctrl-C needs the one that Python has.
  wheels:
    strategy:
      matrix:
        os: [ubuntu-latest, ubuntu-24.04-arm, windows-latest, macos-15, macos-15-intel]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 60
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
      - uses: PyO3/maturin-action@v1
        with:
          manylinux: "2_28"
          args: --release --manifest-path crates/python/Cargo.toml --out wheels
      - name: Test the wheel, its command and its size
        run: |
          pip install wheels/*.whl pytest pillow
          test "$(groupshared --version)" = "groupshared ${GITHUB_REF_NAME#v}"
          pytest crates/python --gs-device check,cpu
          test "$(cat wheels/*.whl | wc -c)" -lt 15000000
      - uses: actions/upload-artifact@v4
        with:
          name: wheel-${{ matrix.os }}
          path: wheels

  publish:
    needs: [build, wheels]
    runs-on: ubuntu-latest
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v4
        with:
          merge-multiple: true
      - run: sha256sum groupshared-* > SHA256SUMS
      - run: gh release create "$GITHUB_REF_NAME" --verify-tag --generate-notes groupshared-* SHA256SUMS
        env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}

  pypi:
    needs: publish
    if: vars.PUBLISH_WHEELS == 'true'
    runs-on: ubuntu-latest
    permissions:
      id-token: write
    steps:
      - uses: actions/download-artifact@v4
        with:
          pattern: wheel-*
          merge-multiple: true
          path: dist
      - uses: pypa/gh-action-pypi-publish@release/v1
