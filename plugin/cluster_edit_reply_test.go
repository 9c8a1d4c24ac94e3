package plugin_test

import (
	"io"
	"net/http"
	"net/http/httptest"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestClusterEditLooksAgainWhenTheReplyIsLost(t *testing.T) {
	drop := func(http.ResponseWriter) { panic(http.ErrAbortHandler) }
	for name, c := range map[string]struct {
		reply            func(http.ResponseWriter)
		stored, staysOff bool
		code             int
		says             string
	}{
		"dropped":            {reply: drop, stored: true, says: "ec2nodeclass/api edited"},
		"a gateway's error":  {reply: func(w http.ResponseWriter) { w.WriteHeader(http.StatusBadGateway) }, stored: true, says: "ec2nodeclass/api edited"},
		"cut off":            {reply: func(w http.ResponseWriter) { _, _ = io.WriteString(w, `{"kind`) }, stored: true, says: "ec2nodeclass/api edited"},
		"a second try":       {reply: func(w http.ResponseWriter) { w.WriteHeader(http.StatusConflict) }, stored: true, says: "ec2nodeclass/api edited"},
		"no way to look":     {reply: drop, stored: true, staysOff: true, code: 1, says: "the edit may have been saved"},
		"lost on its way in": {reply: drop, code: 1, says: "does not show the edit now, but it may still be saved"},
		"refused":            {reply: func(w http.ResponseWriter) { w.WriteHeader(http.StatusUnauthorized) }, code: 1, says: "did not accept your credentials"},
	} {
		t.Run(name, func(t *testing.T) {
			server := useStoredCluster(t)
			plain, _ := clusterProxy(t, server, func(http.ResponseWriter, *http.Request) bool { return false })
			var off atomic.Bool
			_, flags := clusterProxy(t, server, func(w http.ResponseWriter, r *http.Request) bool {
				if off.Load() {
					w.WriteHeader(http.StatusServiceUnavailable)
					return true
				}
				if r.Method != http.MethodPatch || r.URL.Query().Has("dryRun") {
					return false
				}
				if c.stored {
					plain.Config.Handler.ServeHTTP(httptest.NewRecorder(), r)
				}
				off.Store(c.staysOff)
				c.reply(w)
				return true
			})

			got := run(t, append([]string{"edit", "api", "--set", "spec.tags.team=maps", "--yes"}, flags...)...)

			assert.Equal(t, c.code, got.code, got.stderr)
			assert.Contains(t, got.stdout+got.stderr, c.says)
			assert.NotContains(t, got.stderr, "cannot reach")
			assert.Contains(t, storedTags(t), map[bool]string{true: "maps", false: "books"}[c.stored])
		})
	}
}
