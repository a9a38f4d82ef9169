package main

import (
	"fmt"
	"io"
	"slices"
	"text/tabwriter"
	"time"

	"upgradereadiness.dev/operator/test/bench/synthetic"
)

const (
	targetNodes  = 5000
	mebibyte     = 1 << 20
	memoryTarget = 250 * mebibyte
	pluginTarget = 200 * mebibyte
	filesTarget  = 400 * mebibyte
	// growthAllowance turns ten times the nodes into twelve times the cost.
	growthAllowance = 1.2
)

// targets are those that differ between the variants. Times are in floors.
type targets struct {
	verdict, change, changeInChurn float64
	pluginMemory                   int64
}

func targetsFor(shape synthetic.Cluster) targets {
	if shape.Troubled {
		return targets{verdict: 2, change: 0.5, changeInChurn: 0.5, pluginMemory: memoryTarget}
	}
	return targets{verdict: 1.5, change: 0.25, changeInChurn: 0.5, pluginMemory: pluginTarget}
}

type row struct {
	name, figure, target, outcome string
	// cost is the time or memory behind the figure, if that is to be compared across sizes.
	cost float64
}

type report struct {
	title string
	nodes int
	floor time.Duration
	rows  []row
}

func newReport(shape synthetic.Cluster) *report {
	variant := "healthy"
	if shape.Troubled {
		variant = "troubled"
	}
	title := fmt.Sprintf("%d nodes, %d pods, %s, Kubernetes %s", shape.Nodes, shape.Apps()*synthetic.Replicas, variant, shape.Version)
	return &report{title: title, nodes: shape.Nodes}
}

func (r *report) note(name, format string, args ...any) {
	r.rows = append(r.rows, row{name: name, figure: fmt.Sprintf(format, args...)})
}

func (r *report) judge(name, figure, target string, met bool) *row {
	outcome := "MISSED"
	if met {
		outcome = "met"
	}
	r.rows = append(r.rows, row{name: name, figure: figure, target: target, outcome: outcome})
	return &r.rows[len(r.rows)-1]
}

func (r *report) time(name string, took time.Duration, floors float64) {
	ratio := took.Seconds() / r.floor.Seconds()
	figure := fmt.Sprintf("%.2f s, %.2f x the floor", took.Seconds(), ratio)
	r.judgeTime(name, figure, fmt.Sprintf("%g x", floors), ratio <= floors).cost = took.Seconds()
}

// judgeTime gives no outcome for a smaller cluster, in which fixed waits outweigh the floor.
func (r *report) judgeTime(name, figure, target string, met bool) *row {
	judged := r.judge(name, figure, target, met)
	if r.nodes < targetNodes {
		judged.outcome = ""
	}
	return judged
}

func (r *report) memory(name string, used, limit int64) {
	r.judge(name, mebibytes(used), mebibytes(limit), used <= limit).cost = float64(used)
}

func (r *report) count(name string, count, limit int) {
	r.judge(name, fmt.Sprint(count), fmt.Sprint(limit), count <= limit)
}

func mebibytes(bytes int64) string { return fmt.Sprintf("%d MiB", bytes/mebibyte) }

// growth compares the time and memory of two sizes.
func growth(small, large *report) *report {
	limit := growthAllowance * float64(large.nodes) / float64(small.nodes)
	compared := &report{title: fmt.Sprintf("%s, against %d nodes", large.title, small.nodes)}
	for _, before := range small.rows {
		if i := slices.IndexFunc(large.rows, func(r row) bool { return r.name == before.name }); i >= 0 && before.cost > 0 {
			ratio := large.rows[i].cost / before.cost
			compared.judge(before.name, fmt.Sprintf("%.1f x", ratio), fmt.Sprintf("%.0f x", limit), ratio <= limit)
		}
	}
	return compared
}

func (r *report) print(w io.Writer) {
	fmt.Fprintf(w, "\n%s\n", r.title)
	table := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "\t\tmeasured\tat most, at 5,000 nodes\t")
	for _, row := range r.rows {
		fmt.Fprintf(table, "\t%s\t%s\t%s\t%s\n", row.name, row.figure, row.target, row.outcome)
	}
	_ = table.Flush() // there is nowhere else to say so
}
