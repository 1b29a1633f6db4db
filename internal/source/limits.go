package source

import "time"

// Limits bound the work that any input can cause. Each has the name that
// sets it under limits: in the config, which a refusal mentions.
type Limits struct {
	FileSize      int64         // fileSize: bytes in one file
	ChartSize     int64         // chartSize: bytes in one chart, nested archives included
	ChartFiles    int           // chartFiles: files in one chart, nested archives included
	OutputSize    int64         // outputSize: bytes that one target renders
	Time          time.Duration // time: for one target
	Memory        int64         // memory: bytes for one target
	DocumentNodes int           // documentNodes: in one YAML document, aliases expanded
	DocumentDepth int           // documentDepth
	MapKeys       int           // mapKeys: in one map
}

// DefaultLimits are far above what real repositories bring.
func DefaultLimits() Limits {
	return Limits{
		FileSize:      64 << 20,
		ChartSize:     100 << 20,
		ChartFiles:    20_000,
		OutputSize:    128 << 20,
		Time:          30 * time.Second,
		Memory:        1 << 30,
		DocumentNodes: 2_000_000,
		DocumentDepth: 200,
		MapKeys:       10_000,
	}
}
