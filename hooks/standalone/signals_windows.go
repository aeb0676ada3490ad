package standalone

import "os"

var fatalButForGo []os.Signal
