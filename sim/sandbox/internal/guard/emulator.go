package guard

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"
)

// emulators each have a page that AWS has not.
var emulators = []struct{ name, path, word string }{
	{"LocalStack", "/_localstack/health", `"services"`},
	{"moto", "/moto-api/", "moto"},
}

// Identify returns the name of the emulator at an endpoint. Loopback alone proves nothing: a signing proxy for AWS listens there too.
func (h Hosts) Identify(ctx context.Context, endpoint string) (string, error) {
	client, err := h.Emulator(endpoint)
	if err != nil {
		return "", err
	}
	for _, emulator := range emulators {
		page, err := fetch(ctx, client, strings.TrimRight(endpoint, "/")+emulator.path)
		if failed, ok := errors.AsType[*url.Error](err); ok {
			err = failed.Err
		}
		if err != nil {
			return "", cmp.Or(ctx.Err(), fmt.Errorf("cannot reach the emulator at %s: %w", endpoint, err))
		}
		if bytes.Contains(bytes.ToLower(page), []byte(emulator.word)) {
			return emulator.name, nil
		}
	}
	return "", fmt.Errorf("what answers at %s is neither LocalStack nor moto, so nothing is sent to it", endpoint)
}

// fetch returns the start of a page, or nothing if there is no such page.
func fetch(ctx context.Context, client *http.Client, address string) ([]byte, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, address, nil)
	if err != nil {
		return nil, err
	}
	response, err := client.Do(request)
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return nil, nil
	}
	return io.ReadAll(io.LimitReader(response.Body, 1<<16))
}
