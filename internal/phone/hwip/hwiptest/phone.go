package hwiptest

import (
	"crypto/aes"
	"crypto/cipher"
	"crypto/ecdh"
	"crypto/ecdsa"
	"crypto/rand"
	"crypto/x509"
	"encoding/base64"
	"encoding/json"
	"fmt"

	"github.com/tidwall/gjson"
)

// A Device is a phone or a computer. Its cryptography shares no code with the
// product's, so that one mistake cannot pass on both sides.
type Device struct {
	ID        string `json:"deviceId"`
	Type      string `json:"type,omitempty"`
	PublicKey string `json:"publicKey,omitempty"`
	private   *ecdh.PrivateKey
}

// NewDevice makes a device with new keys. kind is "ios", "android", "cli" or the like.
func NewDevice(id, kind string) Device {
	key := must(ecdh.P256().GenerateKey(rand.Reader))
	return Device{ID: id, Type: kind, PublicKey: encode(must(x509.MarshalPKIXPublicKey(key.PublicKey()))), private: key}
}

// Sealed is an envelope as an answer carries it.
type Sealed struct {
	Body            string            `json:"body"`
	SenderPublicKey string            `json:"senderPublicKey"`
	DeviceKeyMap    map[string]string `json:"deviceKeyMap"`
}

// Seal encrypts plaintext for one recipient.
func (d Device) Seal(plaintext string, to Device) Sealed {
	key, iv, keyIV := random(32), random(12), random(12)
	return Sealed{
		Body:            fmt.Sprintf(`{"ciphertext":%q,"iv":%q}`, encode(gcm(key).Seal(nil, iv, []byte(plaintext), nil)), encode(iv)),
		SenderPublicKey: d.PublicKey,
		DeviceKeyMap: map[string]string{
			to.ID: fmt.Sprintf(`{"encryptedKey":%q,"keyIv":%q}`, encode(d.shared(to.PublicKey).Seal(nil, keyIV, key, nil)), encode(keyIV)),
		},
	}
}

// open decrypts the envelope among a request's fields. It panics on a malformed one.
func (d Device) open(request []byte) gjson.Result {
	var e Sealed
	if err := json.Unmarshal(request, &e); err != nil {
		panic(err)
	}
	slot := e.DeviceKeyMap[d.ID]
	key := must(d.shared(e.SenderPublicKey).Open(nil, field(slot, "keyIv"), field(slot, "encryptedKey"), nil))
	return gjson.ParseBytes(must(gcm(key).Open(nil, field(e.Body, "iv"), field(e.Body, "ciphertext"), nil)))
}

func (d Device) shared(peer string) cipher.AEAD {
	key := must(x509.ParsePKIXPublicKey(must(base64.StdEncoding.DecodeString(peer))))
	return gcm(must(d.private.ECDH(must(key.(*ecdsa.PublicKey).ECDH()))))
}

func gcm(key []byte) cipher.AEAD { return must(cipher.NewGCM(must(aes.NewCipher(key)))) }

func field(object, name string) []byte {
	return must(base64.StdEncoding.DecodeString(gjson.Get(object, name).String()))
}

func encode(b []byte) string { return base64.StdEncoding.EncodeToString(b) }

func random(n int) []byte {
	b := make([]byte, n)
	must(rand.Read(b))
	return b
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}
