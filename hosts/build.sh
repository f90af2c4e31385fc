#!/bin/sh
# Builds the three binaries into the plugin's bin folder, unless they are there.
# A plugin that came from a git URL or a fresh checkout carries none.
#
# Exits 0 once they exist; the call that built them says so on stdout. Otherwise
# it exits 1 with one line on stderr. Calls made together share one build.

case $0 in */*) here=${0%/*} ;; *) here=. ;; esac
root=$(CDPATH='' cd -- "$here/.." && pwd) || exit 1
bin=$root/bin
lock=$bin/.building

fail() {
	printf 'marchas is off: %s\n' "$1" >&2
	exit 1
}

built() { [ -x "$bin/marchas-hook" ]; }

built && exit 0
[ -f "$root/go.mod" ] ||
	fail "$bin/marchas-hook is missing; run \"marchas-hook install\" from a release archive, or \"make install\" in a checkout"
command -v go >/dev/null 2>&1 ||
	fail "building it needs Go; install Go 1.26 or later and start a new session, or run \"marchas-hook install\" from a release archive"
if ! mkdir -p "$bin" 2>/dev/null || [ ! -w "$bin" ]; then
	fail "$bin cannot be written; run \"make build\" in $root as its owner"
fi

# The lock is a link to its holder's process id. If two callers clear a dead
# holder's lock at once both build, which the renames below make harmless.
waited=0
until ln -s $$ "$lock" 2>/dev/null; do
	built && exit 0
	if holder=$(readlink "$lock") && ! kill -0 "$holder" 2>/dev/null; then
		rm -rf "$lock" "$bin/.build-$holder"
		continue
	fi
	waited=$((waited + 1))
	[ "$waited" -le 600 ] || fail "its first build has not finished; remove $lock and start a new session"
	sleep 1
done

stage=$bin/.build-$$
trap 'rm -rf "$lock" "$stage"' EXIT
trap 'exit 1' HUP INT TERM
built && exit 0

# The session's environment may be set up to build another project for another system.
unset GOOS GOARCH
cd "$root" || exit 1
if ! GOWORK=off CGO_ENABLED=0 go build -trimpath -buildvcs=false -ldflags='-s -w' -o "$stage/" ./cmd/... >"$bin/build.log" 2>&1 </dev/null; then
	fail "its first build failed; see $bin/build.log, or run \"marchas-hook install\" from a release archive"
fi
# marchas-hook goes last, because its presence means that the build is whole.
for name in hwip-auto vx marchas-hook; do
	mv -f "$stage/$name" "$bin/$name" 2>/dev/null || fail "$bin/$name cannot be written; remove it and start a new session"
done
rm -f "$bin/build.log"
printf 'marchas built its programs in %s; this happens once.\n' "$bin"
