package document

import (
	"bufio"
	"compress/gzip"
	"errors"
	"io"
)

var errCutOff = errors.New("the file is cut off; copy or capture it again")

// unzipping reads a stream as it is or, if it starts as gzip does, unpacked.
type unzipping struct {
	packed io.Reader
	plain  io.Reader
}

func (u *unzipping) Read(buffer []byte) (n int, err error) {
	if u.plain == nil {
		u.plain, err = unzip(bufio.NewReader(u.packed))
	}
	if err == nil {
		n, err = u.plain.Read(buffer)
	}
	if errors.Is(err, io.ErrUnexpectedEOF) {
		err = errCutOff
	}
	return n, err
}

func unzip(stream *bufio.Reader) (io.Reader, error) {
	start, err := stream.Peek(2)
	switch {
	case string(start) == "\x1f\x8b":
		return gzip.NewReader(stream)
	case errors.Is(err, io.EOF):
		return stream, nil
	default:
		return stream, err
	}
}
