package hwip

import (
	"bytes"
	"encoding/json"
	"os"
	"path/filepath"
	"sync"
	"testing"

	"marchas/internal/phone/hwip/hwiptest"
	"marchas/internal/phone/local"
	"marchas/internal/phone/wire"
	"marchas/internal/sys/testenv"
)

func TestProcessesThatStartTogetherShareOneKey(t *testing.T) {
	testenv.Home(t)
	keys := make([]string, 16)
	var all sync.WaitGroup
	for i := range keys {
		all.Go(func() {
			me, err := loadIdentity()
			same(t, "error", err, nil)
			keys[i] = me.publicKey
		})
	}
	all.Wait()
	for _, key := range keys {
		same(t, "key", key, keys[0])
	}
	same(t, "length of 91 bytes in base64", len(keys[0]), 124)
	left, _ := os.ReadDir(local.HwipDir())
	same(t, "files", len(left), 1)
}

func TestBadKeyFileIsRefusedAndKept(t *testing.T) {
	testenv.Home(t)
	_, err := loadIdentity()
	same(t, "error", err, nil)
	var mismatched keyFile
	same(t, "error", json.Unmarshal([]byte(testenv.Read(t, keysPath())), &mismatched), nil)
	broken := keyFile{mismatched.PublicKey, bytes.Clone(mismatched.PrivateKey)}
	broken.PrivateKey[33]++ // inside the wrapping, which still parses
	mismatched.PublicKey = hwiptest.NewDevice("", "").PublicKey

	for _, content := range []string{"", "{}", `{"publicKey":"AAAA","privateKey":"AAAA"}`, string(wire.JSON(mismatched)), string(wire.JSON(broken))} {
		testenv.Write(t, keysPath(), content)
		_, err := loadIdentity()
		says(t, err, "no P-256 key pair")
		same(t, "file", testenv.Read(t, keysPath()), content)
	}
	same(t, "error", os.Chmod(keysPath(), 0o640), nil)
	_, err = loadIdentity()
	says(t, err, "chmod 600")
}

func TestDeviceID(t *testing.T) {
	testenv.Home(t)
	host, _ := os.Hostname()
	kept := filepath.Join(local.HwipDir(), "listener-device-id")
	testenv.Write(t, kept, "../../x")
	same(t, "without a machine id", deviceID(""), deviceID(host))
	testenv.Write(t, kept, "dev_listener_0123abcd\n")
	same(t, "with one kept by hwip", deviceID(""), "dev_listener_0123abcd")
	same(t, "with a machine id", deviceID("abc"), "dev_listener_ba7816bf") // FIPS 180's first example
	same(t, "macOS", platformUUID("+-o Mac\n  \"IOPlatformSerialNumber\" = \"X\"\n  \"IOPlatformUUID\" = \"AB-12\"\n"), "AB-12")
}
