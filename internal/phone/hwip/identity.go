package hwip

import (
	"context"
	"crypto/ecdh"
	"crypto/ecdsa"
	"crypto/rand"
	"crypto/sha256"
	"crypto/x509"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"
	"time"

	"marchas/internal/phone/local"
	"marchas/internal/phone/wire"
	"marchas/internal/sys/proc"
	"marchas/internal/sys/text"
)

// An identity is this machine as a device of the account. hwip's own tools use the same one.
type identity struct {
	id        string
	publicKey string
	private   *ecdh.PrivateKey
}

type keyFile struct {
	PublicKey  string `json:"publicKey"`  // SPKI
	PrivateKey []byte `json:"privateKey"` // PKCS #8
}

const maxKeyFile = 64 << 10

func keysPath() string { return filepath.Join(local.HwipDir(), "device-keys.json") }

// loadIdentity reads the machine's keys, and makes them if there are none.
func loadIdentity() (identity, error) {
	path := keysPath()
	info, err := os.Stat(path)
	if errors.Is(err, fs.ErrNotExist) {
		if err = createKeys(path); err == nil {
			info, err = os.Stat(path)
		}
	}
	if err != nil {
		return identity{}, fmt.Errorf("this machine has no keys for hwip: %w", err)
	}
	if local.Grants(info, 0o077) {
		return identity{}, fmt.Errorf("other users have access to %s; run chmod 600 on it", path)
	}
	content, err := text.ReadFile(path, maxKeyFile)
	if err != nil {
		return identity{}, err
	}
	me, ok := parseKeys([]byte(content))
	if !ok {
		return identity{}, fmt.Errorf("%s holds no P-256 key pair; move it aside, and a new one is made", path)
	}
	me.id = deviceID(machineID())
	return me, nil
}

func parseKeys(data []byte) (identity, bool) {
	var file keyFile
	if json.Unmarshal(data, &file) != nil {
		return identity{}, false
	}
	parsed, privateErr := x509.ParsePKCS8PrivateKey(file.PrivateKey)
	key, ok := parsed.(*ecdsa.PrivateKey)
	public, err := parsePublicKey(file.PublicKey)
	if !ok || err != nil || privateErr != nil {
		return identity{}, false
	}
	private, err := key.ECDH()
	return identity{publicKey: file.PublicKey, private: private}, err == nil && private.PublicKey().Equal(public)
}

// createKeys links the file into place: unlike a rename, that cannot replace
// keys which another process has just made and registered.
func createKeys(path string) error {
	key, err := ecdh.P256().GenerateKey(rand.Reader)
	if err != nil {
		return err
	}
	public, publicErr := x509.MarshalPKIXPublicKey(key.PublicKey())
	private, privateErr := x509.MarshalPKCS8PrivateKey(key)
	if err := errors.Join(publicErr, privateErr, os.MkdirAll(filepath.Dir(path), 0o700)); err != nil {
		return err
	}
	temp, err := os.CreateTemp(filepath.Dir(path), ".device-keys-")
	if err != nil {
		return err
	}
	defer func() { _ = os.Remove(temp.Name()) }()
	_, err = temp.Write(wire.JSON(keyFile{base64.StdEncoding.EncodeToString(public), private}))
	if err := errors.Join(err, temp.Sync(), temp.Close()); err != nil {
		return err
	}
	if err := os.Link(temp.Name(), path); !errors.Is(err, fs.ErrExist) {
		return err
	}
	return nil
}

// deviceID derives the id as hwip's tools do, or the account would list this machine twice.
func deviceID(seed string) string {
	if seed == "" {
		kept := readTrimmed(filepath.Join(local.HwipDir(), "listener-device-id"))
		if regexp.MustCompile(`^dev_listener_[0-9a-f]{8}$`).MatchString(kept) {
			return kept
		}
		seed, _ = os.Hostname()
	}
	sum := sha256.Sum256([]byte(seed))
	return fmt.Sprintf("dev_listener_%x", sum[:4])
}

// machineID returns the system's own id, or "".
func machineID() string {
	if runtime.GOOS != "darwin" {
		if id := readTrimmed("/etc/machine-id"); id != "" {
			return id
		}
		return readTrimmed("/var/lib/dbus/machine-id")
	}
	ctx, cancel := context.WithTimeout(context.Background(), 5*time.Second)
	defer cancel()
	var listing strings.Builder
	ioreg := proc.Command(ctx, "/usr/sbin/ioreg", "-rd1", "-c", "IOPlatformExpertDevice")
	ioreg.Stdout = &listing
	_ = proc.Run(ctx, ioreg) // a failure leaves no id to find
	return platformUUID(listing.String())
}

func platformUUID(listing string) string {
	if found := regexp.MustCompile(`"IOPlatformUUID"\s*=\s*"([^"]+)"`).FindStringSubmatch(listing); found != nil {
		return found[1]
	}
	return ""
}

func readTrimmed(path string) string {
	content, _ := text.ReadFile(path, maxKeyFile)
	return strings.TrimSpace(content)
}
