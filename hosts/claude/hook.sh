#!/bin/sh
# Claude Code's command hook: hands the event named in $1 to marchas-hook.
#
# If the binary is missing or fails, nothing is blocked, except a tool call of
# a session under a restriction. The host alone can only fail open, or always block.
# It is told to block when this script fails, which is when the binary hangs.

root=${0%/hosts/claude/hook.sh}
binary=$root/bin/marchas-hook
session=${CLAUDE_CODE_SESSION_ID-}

has_module() { [ "${MARCHAS_MODULE-none}" = "${CLAUDE_PID-}" ]; }

# Where a module runs, it does the building and the telling.
if [ ! -x "$binary" ] && [ "$1" = SessionStart ] && ! has_module; then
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

if [ -z "$session" ]; then
	# An older host names the session only in the event.
	event=$(cat)
	session=$(printf %s "$event" | head -c 400 | sed -n 's/^{ *"session_id": *"\([A-Za-z0-9._-]*\)".*/\1/p')
	[ -x "$binary" ] && printf %s "$event" | "$binary" && exit 0
elif [ -r "$passes" ] && ! is_restricted; then
	# The binary has declared which calls it passes in a session with no restriction: that file exits for them.
	event=$(LC_ALL=C cat)
	[ "${#event}" -lt 8192 ] && command . "$passes"
	[ -x "$binary" ] && printf %s "$event" | "$binary" && exit 0
else
	[ -x "$binary" ] && "$binary" && exit 0
fi

if is_restricted; then
	echo "marchas can't judge this call, and the session is under a restriction, so it is refused. The person must repair marchas (marchas-hook doctor) or start a new session." >&2
	exit 2
fi
