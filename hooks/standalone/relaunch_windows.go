package standalone

import "errors"

// linkAsLua fails, as making a symbolic link takes a privilege on Windows.
func linkAsLua(string) (string, error) { return "", errors.ErrUnsupported }
