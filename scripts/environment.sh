# Sourced by run and test: `set_up [EXTRA]` makes $root/.venv current and sets $bin to its programs' folder.

venv=$root/.venv

say() {
    echo "docshelf: $*" >&2
}

find_bin() {
    bin=$venv/bin
    if [ -d "$venv/Scripts" ]; then bin=$venv/Scripts; fi
}

# is_suitable PYTHON [NEWEST_MINOR_VERSION]
is_suitable() {
    "$1" -c "import ensurepip, sys; sys.exit(not (3, 11) <= sys.version_info[:2] <= (3, ${2:-99}))" 2>/dev/null
}

make_venv() {
    # ONNX Runtime has no wheel for a new Python, nor on some Macs for 3.14, so those come last.
    for newest in ${PYTHON:+99} 13 14 99; do
        for python in "${PYTHON:-}" python3 python python3.13 python3.12 python3.11 python3.14 python3.15; do
            # An active .venv is on the PATH, and is about to be cleared.
            case $(command -v "$python") in "$venv"/*) continue ;; esac
            if is_suitable "$python" "$newest"; then
                say "Making an environment in $venv with $("$python" --version)."
                "$python" -m venv --clear --without-pip "$venv" >&2
                return
            fi
        done
    done
    say "Found no Python 3.11 or newer with its venv module (Debian: python3-venv). Install one, or set PYTHON."
    exit 1
}

set_up() {
    extra=${1:-}
    stamp=$venv/installed${extra:+-$extra}
    wanted="$root $(cat "$root/pyproject.toml" "$root/hatch_build.py" | cksum)" # an environment does not survive a move
    find_bin
    if [ ! -e "$venv/unfinished" ] && [ -x "$bin/python" ] && [ "$(cat "$stamp" 2>/dev/null)" = "$wanted" ]; then
        return
    fi

    # An installer that was stopped midway may have left half a package, which it would take for a whole one.
    trap 'exit 130' INT TERM
    if [ -e "$venv/unfinished" ] || ! is_suitable "$bin/python" || ! grep -qsF "$root" "$bin/activate"; then
        make_venv
        find_bin
    fi
    touch "$venv/unfinished"
    "$bin/python" -c 'import pip' 2>/dev/null || "$bin/python" -m ensurepip >/dev/null
    say "Installing its ${extra:+$extra }dependencies. This takes a minute or two, once."
    if ! (cd "$root" && "$bin/python" -m pip install --quiet --quiet --disable-pip-version-check \
        --editable ".${extra:+[$extra]}" >&2 </dev/null); then
        # An environment that never worked is made anew, perhaps with a better Python.
        if [ -e "$venv/installed" ]; then rm "$venv/unfinished"; fi
        say "The installation failed. Mend what pip reports above, then run this again."
        exit 1
    fi
    echo "$wanted" | tee "$venv/installed" >"$stamp"
    rm "$venv/unfinished"
    trap - INT TERM
}
