package readonly

import (
	"strings"

	"marchas/internal/shell"
)

var filePrograms = []rule{
	{names: "ls gls dir vdir eza exa lsd stat gstat du df dust duf realpath grealpath readlink greadlink dirname basename pathchk namei " +
		"lsattr getfacl getfattr getcap mountpoint findmnt"},
	{names: "mdls", closed: true, style: singleDash | exact, options: "-name= -raw"},
	// gdu is GNU's du on macOS, and elsewhere a program that can save its report.
	{names: "gdu", closed: true, options: "-a -b -c -h -k -m -s -x -d|--max-depth= --apparent-size --exclude="},
	{
		names: "file", writes: "-C|--compile -p|--preserve-date",
		options: "-m|--magic-file= -f|--files-from= -F|--separator= -e|--exclude= -P|--parameter= -b -i -L",
	},
	// tree takes an option's value from the next word even inside a bundle, so
	// none is listed as having one: -Lo 2 FILE writes.
	{names: "tree", writes: "-o -R", style: exact},
	{names: "dd", check: checkDd},
	{names: "xattr", closed: true, options: "-l -p -r -s -v -x"},
	{names: "mktemp", operands: never, unless: "-u|--dry-run", closed: true, options: "-d|--directory -q -t -p= --tmpdir=? --suffix="},
	{names: "readelf objdump size addr2line c++filt otool ldd llvm-objdump llvm-readelf llvm-size eu-readelf eu-nm eu-size uchardet"},
	{names: "lipo", operands: never, unless: "-info -archs -detailed_info", closed: true, style: singleDash | exact},
	{names: "plutil", operands: never, unless: "-p -lint", closed: true, style: singleDash | exact},
	{names: "codesign", operands: never, unless: "-d|--display -v|--verify", closed: true, options: "--verbose=? --deep --strict"},
	{names: "exiftool", closed: true, style: singleDash | exact, about: "-ver", options: "-a -s -G -g -n -r -j|-json", check: checkNoValues},
	{names: "nm llvm-nm", runs: "--plugin=", options: "-f|--format= -t|--radix="},
	{
		names: "identify", closed: true, style: singleDash | exact, options: "-format= -verbose -ping -quiet",
		check: checkImageNames,
	},
	{
		names: "ffprobe", closed: true, style: singleDash | exact, about: "-version",
		options: "-v|-loglevel= -hide_banner -show_format -show_streams -show_entries= -select_streams= -of|-print_format= -i=",
	},
	{
		names: "rm rmdir unlink mv cp ln link touch mkdir mkfifo mknod install truncate fallocate shred chmod chown chgrp chattr chflags " +
			"setfacl setfattr rename trash rsync ditto sync strip objcopy ranlib",
		does: Writes,
	},
}

func checkDd(c *call) finding {
	return each(c.words, func(w shell.Word) bool {
		name, _, ok := strings.Cut(w.Prefix, "=")
		return ok && !w.Many && (name != "of" || isSink(w.From(len("of="))))
	}, Writes, "may name a file to write")
}

func checkImageNames(c *call) finding {
	return each(c.Operands, func(w shell.Word) bool { return w.Kind != shell.Dynamic && !strings.ContainsAny(w.Text, ":|@") },
		Unknown, "may select a coder that runs a script or deletes the file")
}
