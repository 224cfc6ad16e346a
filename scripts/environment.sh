# shellcheck shell=bash
# Sourced by the scripts: names the tools folder and puts its programs first on PATH.
export JHEFT_TOOLS=${JHEFT_TOOLS:-$HOME/.cache/jheft-tools}
export PATH=$JHEFT_TOOLS/bin:$JHEFT_TOOLS/venv/bin:$PATH
