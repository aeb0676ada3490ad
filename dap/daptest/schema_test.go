package daptest

import "testing"

func TestValidateFindsFaults(t *testing.T) {
	const response = `{"seq":1,"type":"response","request_seq":1,`
	for message, valid := range map[string]bool{
		`{"seq":1,"type":"event","event":"stopped","body":{"reason":"step"}}`:          true,
		`{"seq":1,"type":"event","event":"stopped","body":{}}`:                         false,
		response + `"success":true,"command":"threads","body":{"threads":[]}}`:         true,
		response + `"success":true,"command":"threads","body":{"threads":[{"id":1}]}}`: false,
		response + `"success":false,"command":"threads","body":{}}`:                    true,
		response + `"success":true,"command":"luadbg/errors","body":{"errors":[]}}`:    true,
		response + `"success":true,"command":"luadbg/errors","body":{"errors":null}}`:  false,
		response + `"success":true,"command":"unheardOf"}`:                             true,
		response + `"command":"unheardOf"}`:                                            false,
	} {
		if _, err := Validate([]byte(message)); (err == nil) != valid {
			t.Errorf("%s: %v, want valid = %v", message, err, valid)
		}
	}
}
