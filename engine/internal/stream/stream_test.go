package stream

import (
	"bytes"
	"errors"
	"io"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestMixedOperationsAgreeWithAnUnbufferedFile(t *testing.T) {
	create := func(name string) *os.File {
		file, err := os.Create(filepath.Join(t.TempDir(), name))
		if err != nil {
			t.Fatal(err)
		}
		t.Cleanup(func() { file.Close() })
		return file
	}
	plain, under := create("plain"), create("buffered")
	buffered := New(under, under)
	random := rand.New(rand.NewPCG(1, 2))
	for step := range 5000 {
		size := random.IntN(1 << random.IntN(15))
		switch random.IntN(7) {
		case 0, 1:
			data := bytes.Repeat([]byte{byte(step), '\n', 'x'}, size/3)
			_, _ = plain.Write(data)
			if _, err := buffered.Write(data); err != nil {
				t.Fatal(err)
			}
		case 2, 3:
			want, _ := io.ReadAll(io.LimitReader(plain, int64(size)))
			got, err := io.ReadAll(io.LimitReader(buffered, int64(size)))
			if err != nil || !bytes.Equal(got, want) {
				t.Fatalf("step %d: reading %d bytes gave other data (error %v)", step, size, err)
			}
		case 4, 5:
			offset := int64(size * (random.IntN(3) - 1))
			whence := random.IntN(3)
			want, wantErr := plain.Seek(offset, whence)
			got, err := buffered.Seek(offset, whence)
			if got != want || (err == nil) != (wantErr == nil) {
				t.Fatalf("step %d: Seek(%d, %d) = %d, %v; want %d, %v", step, offset, whence, got, err, want, wantErr)
			}
		case 6:
			_ = buffered.SetBuffering([]Buffering{Full, Full, Line}[random.IntN(3)])
		}
	}
	if err := buffered.Close(); err != nil {
		t.Fatal(err)
	}
	want, _ := os.ReadFile(plain.Name())
	if got, _ := os.ReadFile(under.Name()); !bytes.Equal(got, want) {
		t.Error("the files differ at the end")
	}
}

func TestBufferingDecidesWhatReachesTheDevice(t *testing.T) {
	for mode, want := range map[Buffering]string{Full: "", Line: "a\n", None: "a\nb"} {
		var device strings.Builder
		s := New(nil, &device)
		_ = s.SetBuffering(mode)
		_, _ = s.Write([]byte("a\nb"))
		if device.String() != want {
			t.Errorf("mode %d passed on %q, want %q", mode, device.String(), want)
		}
	}
}

func TestCancelledReadLosesNoInput(t *testing.T) {
	r, w := io.Pipe()
	cancel := make(chan struct{}, 1)
	s := New(r, nil)
	s.Cancel = cancel
	cancel <- struct{}{}
	if _, err := s.Peek(); !errors.Is(err, ErrInterrupted) {
		t.Fatalf("cancelled read gave %v, want ErrInterrupted", err)
	}
	_, _ = io.WriteString(w, "late")
	w.Close()
	if got, err := io.ReadAll(s); string(got) != "late" || err != nil {
		t.Errorf("then read %q, %v", got, err)
	}
}

func TestWritesThatFillTheBufferExactly(t *testing.T) {
	var device bytes.Buffer
	s := New(nil, &device)
	for written := 1; written <= 3*blockSize; written++ {
		_, _ = s.Write([]byte("x"))
		if want := written - written%blockSize; device.Len() != want {
			t.Fatalf("after %d bytes the device has %d, want %d", written, device.Len(), want)
		}
	}
}
