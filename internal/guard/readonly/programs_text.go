package readonly

import (
	"strings"

	"marchas/internal/shell"
)

var textPrograms = []rule{
	{names: "cat head tail wc cut tr nl tac rev paste join comm fold fmt expand unexpand column col colrm pr tsort look numfmt " +
		"gcat ghead gtail gwc gcut gtr gtac gpaste seq expr factor yes cal ncal envsubst lam rs vis"},
	{names: "diff gdiff cmp lsdiff"},
	{names: "od hexdump hd strings base32 basenc cksum sum b2sum b3sum md5 md5sum sha1sum sha224sum sha256sum sha384sum sha512sum shasum sha3sum xxhsum crc32"},
	{names: "jq gojq gron jless hexyl csvlook csvcut csvgrep csvstat csvjson bc"},
	{
		names: "sed gsed", check: checkSed, closed: true,
		writes: "-i|--in-place=? -I", runs: "-f|--file=",
		options: "-e|--expression= -n|--quiet|--silent -E|-r|--regexp-extended -s|--separate -u|--unbuffered -z|--null-data " +
			"-l|--line-length= --posix --debug --sandbox -b|--binary --follow-symlinks",
	},
	{
		names: "awk gawk mawk nawk", check: checkAwk, closed: true, style: inOrder,
		writes: "-o|--pretty-print=? -p|--profile=? -d|--dump-variables=?", runs: "-f|--file= -E|--exec= -i|--include= -l|--load=",
		options: "-F|--field-separator= -v|--assign= -e|--source= -b|--characters-as-bytes -c|--traditional -P|--posix " +
			"-r|--re-interval -M|--bignum -S|--sandbox -k|--csv -V --lint=?",
	},
	{
		names: "sort gsort", outputs: "-o|--output=", runs: "--compress-program=",
		options: "-k|--key= -t|--field-separator= -S|--buffer-size= -T|--temporary-directory= --parallel= --sort= --files0-from= " +
			"--batch-size= --random-source= --check=? -n -r -u",
	},
	{names: "uniq guniq", check: checkUniq, options: "-f|--skip-fields= -s|--skip-chars= -w|--check-chars="},
	{names: "shuf gshuf", outputs: "-o|--output=", options: "-n|--head-count= -i|--input-range= --random-source="},
	{names: "tee gtee", check: checkTee},
	{names: "xxd", check: checkXxd},
	{names: "base64", outputs: "-o|--output=", options: "-w|--wrap= -b|--break="},
	{names: "iconv", outputs: "-o|--output=", options: "-f|--from-code= -t|--to-code="},
	{names: "sdiff", outputs: "-o|--output=", runs: "--diff-program=", options: "-w|--width= -I|--ignore-matching-lines="},
	{names: "colordiff wdiff difft", closed: true, options: "-u -r -N -q -w -b -B -y -U= --color=? --display= --context=?"},
	{names: "datamash", closed: true, options: "-t|--field-separator= -g|--group= -s|--sort -H|--headers -W|--whitespace --header-in --header-out"},
	{names: "diff3", runs: "--diff-program="},
	{names: "diffstat", closed: true, options: "-p= -w= -f= -l -s -t -m -b -C -k -q -u"},
	{
		names: "yq xq tomlq", writes: "-i|--inplace|--in-place -s|--split-exp= --split-exp-file=", runs: "--security-enable-system-operator",
		options: "-o|--output-format= -p|--input-format= -I|--indent= --arg= --argjson= --expression= --from-file=",
	},
	{
		names: "xmllint", style: singleDash | exact, outputs: "-o|--output=", runs: "--shell",
		options: "--xpath= --schema= --relaxng= --dtdvalid= --encode= --pretty=",
	},
	{
		names: "less more zless zmore bzless xzless", closed: true, writes: "-o|--log-file= -O|--LOG-FILE=", check: checkPagerCommands,
		options: "-N|--LINE-NUMBERS -n -R|--RAW-CONTROL-CHARS -r -S|--chop-long-lines -F -X -E -e -i -I -s -f -M -m -d -p= -x= " +
			"-K -J -w -W -g -G -c -q -u -0 -1 -2 -3 -4 -5 -6 -7 -8 -9",
	},
	{
		names: "bat batcat", writes: "--generate-config-file", runs: "--pager=", check: checkBat,
		options: "-l|--language= -r|--line-range= -H|--highlight-line= --style= --theme= --color= --paging= --wrap=",
	},
	{
		names: "patch", operands: never, unless: "--dry-run", closed: true,
		options: "-p|--strip= -i|--input= -d|--directory= -R|--reverse -N|--forward -s|--silent -f|--force -t|--batch -u -l -F|--fuzz= --verbose --binary",
	},
	{names: "pdfinfo pdffonts mediainfo", writes: "--LogFile=?", style: exact},
	{names: "pdftotext", check: checkPdftotext, closed: true, style: singleDash | exact, options: "-f= -l= -layout -raw -q -nopgbrk -enc="},
	{names: "split csplit", does: Writes},
	{names: "sponge ed ex vi vim nvim nano emacs dos2unix unix2dos recode sd rpl", does: Writes, about: "--version"},
}

func checkTee(c *call) finding {
	return c.outputs(c.Operands, isSink)
}

func checkUniq(c *call) finding {
	return printsResult(c.Operands, c.words)
}

// printsResult judges the operands, and the words that could add one, of a program
// that takes [INPUT [OUTPUT]].
func printsResult(operands, words []shell.Word) finding {
	if len(operands) > 2 || (len(operands) == 2 && !isOutput(operands[1])) {
		return writes("writes to its second operand")
	}
	return each(words, func(w shell.Word) bool { return !w.Many }, Unknown, "could become a second operand, which it writes to")
}

// checkXxd counts operands, the second of which is written. An option of xxd is
// known by its first letter, and may be spelled out: -l8, -l 8, -len 8.
func checkXxd(c *call) finding {
	rest := c.words
	for len(rest) > 0 && rest[0].Kind == shell.Literal && len(rest[0].Text) > 1 && rest[0].Text[0] == '-' {
		option := rest[0]
		if rest = rest[1:]; option.Is("--") {
			break
		}
		if len(rest) > 0 && !rest[0].Many && isOneOf(option, "--cols --len --seek -c -cols -g -groupsize -l -len -s -seek -o -offset -n -name -R") {
			rest = rest[1:]
		}
	}
	return printsResult(rest, rest)
}

func checkPagerCommands(c *call) finding {
	return each(c.Operands, func(w shell.Word) bool {
		return !strings.HasPrefix(w.Prefix, "+") || (w.Kind == shell.Literal && strings.Trim(w.Text, "+0123456789gGF") == "")
	}, Unknown, "is a command for the pager")
}

func checkBat(c *call) finding {
	if len(c.Operands) > 0 && c.Operands[0].Is("cache") {
		return writes("rebuilds or clears its cache")
	}
	return finding{}
}

func checkPdftotext(c *call) finding {
	if len(c.Operands) != 2 || c.Operands[0].Many || (!c.Operands[1].Is("-") && !isSink(c.Operands[1])) {
		return writes("writes a text file unless its second operand is -")
	}
	return finding{}
}
