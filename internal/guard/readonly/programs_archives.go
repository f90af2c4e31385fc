package readonly

import (
	"slices"
	"strings"

	"marchas/internal/shell"
)

const (
	compressorReads   = "-c|--stdout|--to-stdout -t|--test"
	compressorAbout   = "--help -h --version -V"
	compressorOptions = "-d|--decompress|--uncompress -k|--keep -f|--force -q|--quiet -v|--verbose --fast --best -0 -1 -2 -3 -4 -5 -6 -7 -8 -9"
)

var archivePrograms = []rule{
	{names: "zcat gzcat bzcat xzcat lzcat zipinfo zgrep zegrep zfgrep bzgrep xzgrep zstdgrep zipgrep bzegrep bzfgrep xzegrep xzfgrep " +
		"zdiff zcmp bzdiff bzcmp xzdiff xzcmp lsar"},
	{names: "zstdcat lz4cat", closed: true, options: "-d -q -f -c"},
	{
		names: "gzip gunzip pigz unpigz", about: compressorAbout, operands: none, unless: compressorReads + " -l|--list", closed: true,
		options: compressorOptions + " -n|--no-name -N|--name -r|--recursive -S|--suffix=",
	},
	{names: "bzip2 bunzip2", operands: none, unless: compressorReads, closed: true, options: compressorOptions + " -z|--compress -s|--small"},
	{
		names: "xz unxz lzma unlzma zstd unzstd", about: compressorAbout, operands: none, unless: compressorReads + " -l|--list", closed: true,
		options: compressorOptions + " --robot -z|--compress -e|--extreme -T|--threads=? --long=? --ultra --format=?",
	},
	{names: "lz4 brotli", operands: one, closed: true, options: compressorReads + " " + compressorOptions, check: checkToOutput},
	{names: "tar gtar bsdtar", check: checkTar},
	{
		names: "unzip", operands: never, unless: "-l -p -c -t -v -z -Z", closed: true, style: inOrder | exact, check: checkUnzip,
		options: "-q -a -C -1 -2 -h -m -s -L -U -P=",
	},
	{names: "zip", check: checkZip},
	{names: "7z 7za 7zz 7zr unrar", does: Writes, sub: []rule{{names: "l t", closed: true, style: goFlags &^ inOrder, options: "-slt -ba"}}},
	{names: "ar", check: checkAr},
	{names: "jar", check: checkJar},
	{names: "cpio", operands: never, unless: "-t|--list", closed: true, options: "-i|--extract -v|--verbose --quiet -F|--file= -I="},
	{names: "compress uncompress pax rar", does: Writes},
}

func checkToOutput(c *call) finding {
	if len(c.Operands) > 0 && !c.Has("-c", "-t") {
		return writes("writes a file unless it is given -c")
	}
	return finding{}
}

// checkUnzip refuses "--", with which unzip negates the next option.
func checkUnzip(c *call) finding {
	return each(c.words, func(w shell.Word) bool { return !w.Is("--") }, Unknown, "can turn a listing into an extraction")
}

func checkZip(c *call) finding {
	if len(c.words) != 2 || !isOneOf(c.words[0], "-sf --show-files -T") || c.words[1].Many || c.words[1].Dash == shell.Possibly || strings.HasPrefix(c.words[1].Prefix, "-") {
		return writes("changes an archive")
	}
	return finding{}
}

func checkAr(c *call) finding { return listsArchive(c, "t tv vt p -t -tv -p") }

func checkJar(c *call) finding { return listsArchive(c, "tf tvf -tf -tvf") }

func listsArchive(c *call, keys string) finding {
	if len(c.words) == 0 || !isOneOf(c.words[0], keys) {
		return writes("changes or extracts an archive")
	}
	return each(c.words[1:], func(w shell.Word) bool {
		return c.doubt(w, w.Dash).class == Reads && !strings.HasPrefix(w.Prefix, "-") && !strings.HasPrefix(w.Prefix, "@")
	}, Unknown, "could change what it does")
}

func checkTar(c *call) finding {
	return c.run(&rule{
		closed: true, check: checkTarMode,
		writes: "-r|--append -u|--update -A|--concatenate --delete --remove-files -g|--listed-incremental= --index-file=",
		runs:   "-I|--use-compress-program= --to-command= --checkpoint-action= -F|--info-script= --rsh-command=",
		options: "-t|--list -d|--diff|--compare -x|--extract|--get -c|--create -O|--to-stdout -f|--file= -C|--directory= -v|--verbose " +
			"-z|--gzip|--gunzip -j|--bzip2 -J|--xz -Z -a|--auto-compress --zstd --lzma --wildcards --no-wildcards --anchored --no-anchored " +
			"--exclude= --exclude-vcs -X|--exclude-from= --strip-components= --numeric-owner --full-time --utc --totals --force-local " +
			"--occurrence=? --ignore-case -i|--ignore-zeros -P|--absolute-names -p " +
			"--test-label -h|--dereference -R|--block-number --no-recursion --recursion --quoting-style= --warning= " +
			"--sort= --owner= --group= --mtime= --format= --transform|--xform= --show-transformed-names --wildcards-match-slash " +
			"--no-wildcards-match-slash --exclude-vcs-ignores --acls --xattrs --lzip --lzop --no-same-owner",
	}, dashed(c.words))
}

// dashed rewrites tar's old style, "tzf FILE", with dashes.
func dashed(words []shell.Word) []shell.Word {
	if len(words) == 0 || words[0].Kind != shell.Literal || strings.HasPrefix(words[0].Text, "-") {
		return words
	}
	var options []shell.Word
	rest := words[1:]
	for _, letter := range words[0].Text {
		options = append(options, shell.Lit("-"+string(letter)))
		if strings.ContainsRune("fCX", letter) && len(rest) > 0 {
			options, rest = append(options, rest[0]), rest[1:]
		}
	}
	return append(options, rest...)
}

func checkTarMode(c *call) finding {
	archives := c.Values("-f")
	toFile := len(archives) == 0 || slices.ContainsFunc(archives, func(w shell.Word) bool { return !w.Is("-") && !isSink(w) })
	switch {
	case c.Has("-x") && !c.Has("-O"):
		return writes("extracts files")
	case c.Has("-c") && toFile:
		return writes("writes an archive")
	case !c.Has("-t", "-d", "-x", "-c", "--test-label"):
		return unknown("has no mode that is known to read")
	}
	return each(archives, func(w shell.Word) bool { return !strings.Contains(w.Prefix, ":") }, Unknown, "names an archive on another host")
}
