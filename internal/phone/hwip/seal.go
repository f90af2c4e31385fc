package hwip

import (
	"crypto/aes"
	"crypto/cipher"
	"crypto/ecdh"
	"crypto/ecdsa"
	"crypto/rand"
	"crypto/x509"
	"encoding/base64"
	"encoding/json"
	"errors"

	"marchas/internal/phone/wire"
)

// An envelope is a message that only its recipients can read. A random key
// encrypts it, and each recipient has a slot with that key under a shared secret.
type envelope struct {
	IsEncrypted     bool              `json:"isEncrypted"`
	SenderPublicKey string            `json:"senderPublicKey"`
	Body            string            `json:"body"`         // a sealedBody, as JSON text
	DeviceKeyMap    map[string]string `json:"deviceKeyMap"` // device id to slot, as JSON text
}

type sealedBody struct {
	Ciphertext []byte `json:"ciphertext"`
	IV         []byte `json:"iv"`
}

type slot struct {
	EncryptedKey []byte `json:"encryptedKey"`
	KeyIV        []byte `json:"keyIv"`
}

const (
	keyBytes = 32
	ivBytes  = 12
)

// errSealed is all that is said of a failure to open: more could quote the content.
var errSealed = errors.New("it cannot be decrypted")

// seal encrypts plaintext for every device that has a usable key, except this one.
func (me identity) seal(plaintext []byte, devices []device) (envelope, error) {
	key := random(keyBytes)
	ciphertext, iv, err := encrypt(key, plaintext)
	if err != nil {
		return envelope{}, err
	}
	e := envelope{true, me.publicKey, string(wire.JSON(sealedBody{ciphertext, iv})), map[string]string{}}
	for _, d := range devices {
		secret, err := me.secret(d.PublicKey)
		if err != nil || d.ID == me.id {
			continue
		}
		wrapped, iv, err := encrypt(secret, key)
		if err != nil {
			return envelope{}, err
		}
		e.DeviceKeyMap[d.ID] = string(wire.JSON(slot{wrapped, iv}))
	}
	return e, nil
}

// open decrypts an envelope with this device's slot.
func (me identity) open(e envelope) ([]byte, error) {
	var mine slot
	var body sealedBody
	secret, err := me.secret(e.SenderPublicKey)
	if err != nil || json.Unmarshal([]byte(e.DeviceKeyMap[me.id]), &mine) != nil || json.Unmarshal([]byte(e.Body), &body) != nil {
		return nil, errSealed
	}
	key, err := decrypt(secret, mine.KeyIV, mine.EncryptedKey)
	if err != nil {
		return nil, err
	}
	return decrypt(key, body.IV, body.Ciphertext)
}

// secret is the raw ECDH secret, which the protocol uses as a key with no derivation.
func (me identity) secret(peerKey string) ([]byte, error) {
	peer, err := parsePublicKey(peerKey)
	if err != nil {
		return nil, err
	}
	return me.private.ECDH(peer)
}

func parsePublicKey(encoded string) (*ecdh.PublicKey, error) {
	der, err := base64.StdEncoding.DecodeString(encoded)
	if err != nil {
		return nil, err
	}
	parsed, err := x509.ParsePKIXPublicKey(der)
	if err != nil {
		return nil, err
	}
	if key, ok := parsed.(*ecdsa.PublicKey); ok {
		if public, err := key.ECDH(); err == nil && public.Curve() == ecdh.P256() {
			return public, nil
		}
	}
	return nil, errors.New("not a P-256 key")
}

func encrypt(key, plaintext []byte) (ciphertext, iv []byte, err error) {
	aead, err := newGCM(key)
	if err != nil {
		return nil, nil, err
	}
	iv = random(ivBytes)
	return aead.Seal(nil, iv, plaintext, nil), iv, nil
}

func decrypt(key, iv, ciphertext []byte) ([]byte, error) {
	aead, err := newGCM(key)
	if err != nil || len(key) != keyBytes || len(iv) != ivBytes {
		return nil, errSealed
	}
	plaintext, err := aead.Open(nil, iv, ciphertext, nil)
	if err != nil {
		return nil, errSealed
	}
	return plaintext, nil
}

func newGCM(key []byte) (cipher.AEAD, error) {
	block, err := aes.NewCipher(key)
	if err != nil {
		return nil, err
	}
	return cipher.NewGCM(block)
}

func random(n int) []byte {
	b := make([]byte, n)
	_, _ = rand.Read(b) // it never fails
	return b
}
