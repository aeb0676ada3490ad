//go:build luadbg_check

package heap

// Checking is set by the build tag luadbg_check, which checks every access,
// collects at every allocation and poisons freed blocks.
const Checking = true
