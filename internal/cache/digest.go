package cache

import (
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"io"
	"os"
)

// Digest is a SHA-256. The zero value stands for a file that does not exist.
type Digest [sha256.Size]byte

func (d Digest) String() string { return hex.EncodeToString(d[:]) }

// MarshalText implements encoding.TextMarshaler.
func (d Digest) MarshalText() ([]byte, error) { return hex.AppendEncode(nil, d[:]), nil }

// UnmarshalText implements encoding.TextUnmarshaler.
func (d *Digest) UnmarshalText(text []byte) error {
	if len(text) != hex.EncodedLen(len(d)) {
		return hex.ErrLength
	}
	_, err := hex.Decode(d[:], text)
	return err
}

// Sum digests content.
func Sum(content []byte) Digest { return sha256.Sum256(content) }

// Key digests a list of words, so that no two lists share a key.
func Key(words ...string) Digest {
	var framed []byte
	for _, word := range words {
		framed = append(binary.AppendUvarint(framed, uint64(len(word))), word...)
	}
	return Sum(framed)
}

// SumFile digests a file without holding it in memory.
func SumFile(path string) (Digest, error) {
	file, err := os.Open(path)
	if err != nil {
		return Digest{}, err
	}
	defer file.Close()
	hash := sha256.New()
	_, err = io.Copy(hash, file)
	return Digest(hash.Sum(nil)), err
}
