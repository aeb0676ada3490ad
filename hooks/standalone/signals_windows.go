package standalone

import "os"

var faultSignals, otherFatalSignals []os.Signal

func isNotifiable(os.Signal) bool { return true }
