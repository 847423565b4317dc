package page

import "testing"

func TestCSVKeepsTextAsText(t *testing.T) {
	for cell, want := range map[string]string{
		"alpha/shop": "alpha/shop", "10.0.0.0/8": "10.0.0.0/8", "=1+1": "'=1+1", "+1": "'+1", "-1": "'-1", "@SUM(A1)": "'@SUM(A1)",
		"  =1": "'  =1", "\t=1": `\t=1`, "a\r\n=1": `a\r\n=1`, "a;=1": "a;'=1", `a;"=1`: `"a;'""=1"`, "a,=1": `"a,=1"`, "007": "'007", "1e5": "'1e5",
	} {
		if got := CSV([][]string{{cell}}); got != want+"\n" {
			t.Errorf("%q: want %q, got %q", cell, want, got)
		}
	}
}
