package readonly

import (
	"slices"
	"strings"

	"marchas/internal/shell"
)

var systemPrograms = []rule{
	{names: "arch", operands: none},
	{names: "uname whoami id groups users who w last logname tty uptime nproc getconf getent locale hostid lsb_release sw_vers " +
		"free vmstat vm_stat iostat mpstat lscpu lsblk lsmem lsmod lspci lsusb lsns lslocks modinfo ipcs uuidgen whatis apropos manpath " +
		"lsipc lslogins pinky dircolors getopt system_profiler ps pgrep pidof pstree pwdx lsof top"},
	{names: "pmap", closed: true, options: "-x|--extended -X -d|--device -q|--quiet -p|--show-path"},
	{names: "stty", does: Unknown, about: "-a size"},
	{
		names: "date gdate", writes: "-s|--set=", check: checkDate,
		options: "-d|--date= -r|--reference= -f|--file= -I|--iso-8601=? --rfc-3339= -v= -z=",
	},
	{
		names: "hostname", operands: none, closed: true,
		options: "-s|--short -f|--fqdn|--long -d|--domain -i|--ip-address -I|--all-ip-addresses -A|--all-fqdns -a|--alias",
	},
	{names: "kill", check: checkKill},
	{names: "fuser", closed: true, writes: "-k|--kill", options: "-v|--verbose -u|--user -m|--mount -a|--all -s|--silent -n|--namespace= -4 -6"},
	{names: "mount", operands: none, closed: true, options: "-l -t|--types="},
	{names: "swapon", operands: never, unless: "--show=? -s|--summary", closed: true},
	{names: "sysctl", closed: true, writes: "-w|--write -p|--load=? --system", options: "-a|--all -n|--values -N|--names -e -h", check: checkSysctl},
	{
		names: "dmesg", closed: true, writes: "-c|--read-clear -C|--clear -n|--console-level= -D -E",
		options: "-T|--ctime -H|--human -k|--kernel -x|--decode -t -L|--color=? -l|--level= -f|--facility= -w|--follow --since= --until=",
	},
	{
		names: "journalctl", closed: true, writes: "--vacuum-size= --vacuum-time= --vacuum-files= --rotate --flush --sync --setup-keys --cursor-file=",
		options: "-u|--unit= --user-unit= -t|--identifier= -p|--priority= -g|--grep= -S|--since= -U|--until= -o|--output= -n|--lines=? " +
			"-b|--boot=? -k|--dmesg -f|--follow -e|--pager-end -x|--catalog -r|--reverse -q|--quiet -a|--all -l --no-pager --user --system " +
			"--utc --list-boots --disk-usage --no-hostname -0 -1 -2",
	},
	{
		names: "systemctl", options: "--user --system --no-pager --no-legend --failed -a|--all -l|--full -q|--quiet -t|--type= --state= -p|--property= -n|--lines=",
		changes: "start stop restart reload enable disable mask unmask kill edit daemon-reload reboot poweroff",
		sub: []rule{{names: "status show cat is-active is-enabled is-failed is-system-running get-default list-units list-unit-files " +
			"list-timers list-sockets list-dependencies list-jobs"}},
	},
	{names: "timedatectl hostnamectl localectl", options: "--no-pager", sub: []rule{{names: "status show"}}},
	{names: "launchctl", does: Unknown, sub: []rule{{names: "list print version"}}},
	{names: "defaults", does: Writes, sub: []rule{{names: "read read-type domains find"}}},
	{names: "crontab", operands: never, unless: "-l", closed: true, writes: "-r -e", options: "-u="},
	{names: "man", closed: true, check: checkManPager, runs: "-H|--html=? -C|--config-file=", options: "-P|--pager= -k|--apropos -f|--whatis -w|--where|--path -a|--all -s|-S="},
	{names: "xcode-select", does: Writes, about: "-p --print-path --version"},
	{names: "ldconfig", operands: never, unless: "-p|--print-cache", closed: true},
	{names: "nvidia-smi", operands: none, closed: true, style: exact, options: "-L|--list-gpus -q|--query --query-gpu= --format="},
	{names: "tmux", does: Unknown, about: "-V ls list-sessions list-windows list-panes"},
	{names: "strace ltrace gdb lldb perf open xdg-open osascript screen at", does: Unknown, about: "--version"},
	{
		names: "pkill killall renice reboot shutdown halt poweroff umount swapoff useradd userdel usermod groupadd passwd chsh " +
			"service iptables modprobe mkfs fdisk logger pbcopy",
		does: Writes, about: "--version",
	},
}

var ownPrograms = []rule{
	// Without a subcommand marchas-hook takes an event, which could lift the role.
	{names: "marchas-hook", does: Writes, about: "--help -h --version", sub: []rule{{names: "check status stats agents doctor help"}}},
	{names: "hwip-auto", does: Writes, about: "--help -h --version", sub: []rule{{names: "status report help"}}},
	{names: "vx", does: Writes, about: "--help -h --version", sub: []rule{{names: "status path help"}}},
	{names: "claude pi opencode codex gemini", does: Unknown},
}

// checkDate refuses an operand that is not a format: it sets the clock.
func checkDate(c *call) finding {
	if c.Has("-j") {
		return finding{}
	}
	return each(c.Operands, func(w shell.Word) bool { return strings.HasPrefix(w.Prefix, "+") && !w.Many }, Writes, "would set the clock")
}

func checkManPager(c *call) finding {
	return each(c.Values("-P"), func(w shell.Word) bool { return w.Kind == shell.Literal && isNoPager(w.Text) }, Unknown, "is a program that it runs")
}

func checkKill(c *call) finding {
	if len(c.words) == 0 || !isOneOf(c.words[0], "-0 -l -L") {
		if typed := c.command.Words; c.isOwnJob(typed[len(typed)-1]) {
			return unknown("signals a process that the line may have started")
		}
		return writes("signals a process")
	}
	return each(c.words[1:], func(w shell.Word) bool { return w.Dash != shell.Possibly && !strings.HasPrefix(w.Prefix, "-") }, Unknown, "could name a signal")
}

// isOwnJob reports whether a word is %1, $! or a variable that the line sets to $!.
func (c *call) isOwnJob(word shell.Word) bool {
	name := strings.Trim(word.Source, `"${}`)
	return name == "!" || strings.HasPrefix(name, "%") ||
		slices.ContainsFunc(c.script.Assigns[:min(len(c.script.Assigns), 64)], func(a shell.Assign) bool { return a.Source == name+"=$!" })
}

func checkSysctl(c *call) finding {
	return each(c.Operands, func(w shell.Word) bool { return w.Kind == shell.Literal && !strings.Contains(w.Text, "=") }, Writes, "sets a kernel parameter")
}
