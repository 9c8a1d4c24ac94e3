package plugin_test

import (
	"os"
	"testing"

	"github.com/kubectl-nodeclass/kubectl-nodeclass/plugin/internal/testcluster"
)

func TestMain(m *testing.M) {
	os.Exit(testcluster.Main(m))
}
