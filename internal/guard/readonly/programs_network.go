package readonly

import (
	"strings"

	"marchas/internal/shell"
	"marchas/internal/shell/program"
)

var networkPrograms = []rule{
	{
		names: "curl", closed: true, style: exact, check: checkCurl, about: "--help --version -V",
		writes: "-O|--remote-name --remote-name-all -d|--data= --data-raw= --data-binary= --data-ascii= --json= -F|--form= " +
			"-T|--upload-file= -c|--cookie-jar= --trace= --trace-ascii= --create-dirs --output-dir= -Q|--quote=",
		runs: "-K|--config=",
		options: "-s|--silent -S|--show-error -f|--fail --fail-with-body -L|--location -I|--head -i|--include -v|--verbose -k|--insecure " +
			"-G|--get -g|--globoff -N|--no-buffer -4 -6 -q --compressed --no-progress-meter --http1.1 --http2 -X|--request= -H|--header= " +
			"-A|--user-agent= -e|--referer= -u|--user= -m|--max-time= --connect-timeout= --retry= --max-redirs= -r|--range= --url= " +
			"-o|--output= -D|--dump-header= -w|--write-out= --data-urlencode= --retry-delay= --retry-max-time= --retry-all-errors " +
			"--retry-connrefused --resolve= --proto= --tlsv1.2 --tlsv1.3 --cacert= --noproxy= --max-filesize= --limit-rate= --path-as-is",
	},
	{
		names: "wget", closed: true, style: exact, check: checkWget,
		options: "-O|--output-document= --spider -q|--quiet -S|--server-response -T|--timeout= -t|--tries= --no-check-certificate --no-hsts " +
			"--header= -U|--user-agent= --max-redirect= --no-verbose",
	},
	{names: "dig host nslookup whois ping ping6 traceroute tracepath netstat"},
	{names: "ss", writes: "-K|--kill -D|--diag=", options: "-f|--family= -A|--query="},
	{names: "ifconfig", operands: one, closed: true, options: "-a -s -v -l"},
	{names: "route arp", operands: none, closed: true, options: "-n -a -e -v -4 -6"},
	{
		names: "ip", style: singleDash | exact, options: "-4 -6 -br|-brief -s|-stats -d|-details -o|-oneline -j|-json -p|-pretty -c|-color",
		sub: []rule{{names: "a addr address l link r route n neigh neighbour rule", sub: []rule{{names: "show list ls get"}}}},
	},
	{
		names: "openssl", style: singleDash | exact, closed: true, does: Unknown, about: "version help",
		sub: []rule{
			{names: "version", options: "-a -v -d"},
			{
				names: "x509 crl", writes: "-out=",
				options: "-in= -inform= -noout -text -subject -issuer -dates -startdate -enddate -serial -fingerprint -sha1 -sha256 -pubkey -ext= -checkend=",
			},
			{names: "dgst md5 sha1 sha256 sha512 base64 rand", writes: "-out=", options: "-md5 -sha1 -sha256 -sha512 -hex -r -binary -base64 -d -A -in="},
		},
	},
	{names: "ssh", does: Unknown, about: "-V"},
	{names: "nc ncat netcat socat telnet http https", does: Unknown, about: "--version"},
	{names: "scp sftp ftp ssh-keygen ssh-copy-id sendmail mail", does: Writes},
}

func checkCurl(c *call) finding {
	request := program.Web("curl", c.words)
	plainFormat := func(w shell.Word) bool {
		return w.Kind == shell.Literal && !strings.HasPrefix(w.Text, "@") && !strings.Contains(w.Text, "%output")
	}
	return c.outputs(c.Values("-o", "-D"), isOutput).
		or(checkRequest(request)).
		or(each(c.Values("-w"), plainFormat, Unknown, "could name a file to write")).
		or(checkAddresses(request.Addresses))
}

func checkWget(c *call) finding {
	if !c.Has("-O", "--spider") {
		return writes("saves what it fetches unless it is given -O -")
	}
	request := program.Web("wget", c.words)
	return c.outputs(c.Values("-O"), isOutput).or(checkRequest(request)).or(checkAddresses(request.Addresses))
}

func isOutput(w shell.Word) bool { return w.Is("-") || isSink(w) }

// checkAddresses passes the web's addresses: gopher:// and dict:// can send
// commands to any server.
func checkAddresses(addresses []shell.Word) finding {
	return each(addresses, func(w shell.Word) bool {
		for _, start := range [...]string{"https://", "http://", "localhost:", "localhost/", "127.0.0.1"} {
			if strings.HasPrefix(w.Prefix, start) {
				return true
			}
		}
		// Without a scheme, curl takes one from a host's name such as dict.example.org.
		first, _, dotted := strings.Cut(strings.ToLower(w.Text), ".")
		return w.Kind == shell.Literal && dotted && first != "" && strings.Trim(first, "abcdefghijklmnopqrstuvwxyz0123456789-") == "" &&
			!strings.ContainsAny(w.Text, ":@{[") && !shell.Among(first, "ftp dict ldap imap smtp pop3")
	}, Unknown, "is not an http:// or https:// address")
}
