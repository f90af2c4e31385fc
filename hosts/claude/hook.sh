#!/bin/sh
# Claude Code's command hook: hands the event named in $1 to marchas-hook.
#
# If the binary is missing or fails, nothing is blocked, except a tool call of
# a session under a restriction. The host alone can only fail open, or always block.
# It is told to block when this script fails, which is when the binary hangs.

root=${0%/hosts/claude/hook.sh}
binary=$root/bin/marchas-hook
session=${CLAUDE_CODE_SESSION_ID-}

# A module that finds the binary missing says so in this variable, and does the building and the telling.
if [ ! -x "$binary" ] && [ "$1" = SessionStart ] && [ "${MARCHAS_MODULE-none}" != "${CLAUDE_PID-}" ]; then
	if ! failure=$(sh "$root/hosts/build.sh" 2>&1 >/dev/null </dev/null); then
		printf '{"systemMessage":"%s"}\n' "$(printf %s "$failure" | tr -d '\000-\037' | sed 's/["\\]/\\&/g')"
		exit 0
	fi
fi

# A module that has seen the binary hang says so, and no call then waits for it.
[ "${MARCHAS_HUNG-none}" = "${CLAUDE_PID-}" ] && binary=

if [ "$1" != PreToolUse ]; then
	[ -x "$binary" ] && "$binary"
	exit 0
fi

case ${XDG_STATE_HOME-} in /*) state=$XDG_STATE_HOME/marchas ;; *) state=$HOME/.local/state/marchas ;; esac
passes=$state/modules-v1/${CLAUDE_PID-}.$session.passes

is_restricted() { [ -e "$state/sessions/$session.restricted" ] || [ -e "$state/runs/$session.json" ]; }

# Reads the event, and says whether the binary has declared that it passes such a call in a session with no restriction.
# Each line of that file is "+" or "-" and a pattern, and the first that matches decides.
is_passed() {
	set -f
	IFS='
'
	# The shell's own read takes a system call for each byte. A project may set PATH.
	set -- $(LC_ALL=C PATH=/usr/bin:/bin cat - "$passes" 2>/dev/null)
	event=${1-}
	[ -n "$event" ] && [ "${#event}" -lt 8192 ] && shift || return
	for line; do
		case $line in
		-*) case $event in ${line#-}) return 1 ;; esac ;;
		+*) case $event in ${line#+}) return 0 ;; esac ;;
		esac
	done
	return 1
}

event=
if [ -z "$session" ]; then
	# An older host names the session only in the event.
	event=$(cat)
	session=$(printf %s "$event" | head -c 400 | sed -n 's/^{ *"session_id": *"\([A-Za-z0-9._-]*\)".*/\1/p')
elif [ -r "$passes" ] && ! is_restricted && is_passed; then
	exit 0
fi

if [ -n "$event" ]; then
	[ -x "$binary" ] && printf %s "$event" | "$binary" && exit 0
else
	[ -x "$binary" ] && "$binary" && exit 0
fi

if is_restricted; then
	echo "marchas can't judge this call, and the session is under a restriction, so it is refused. The person must repair marchas (marchas-hook doctor) or start a new session." >&2
	exit 2
fi
