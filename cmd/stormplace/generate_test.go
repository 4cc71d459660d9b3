package main

import "testing"

func TestGenerateFillsAFolderWithTheProblemsOfItsSeeds(t *testing.T) {
	f := newFolder(t)
	f.stormplace(0, "generate", "team", "--count", "2", "--seed", "7", "--out-dir", "suite")
	if alone := f.stormplace(0, "generate", "team", "--seed", "8").stdout; alone != f.read("suite/team-8.json") || alone == f.read("suite/team-7.json") {
		t.Error("the seed does not decide the problem")
	}
	f.stormplace(0, "generate", "paper", "--executors", "37", "--gpus", "preferred", "-o", "small.yaml")
	wantText(t, f.read("small.yaml"), "Made up", "gpu: preferred")
	wantText(t, f.stormplace(0, "validate", "small.yaml").stdout, "37")
}

func TestGenerateRefusesWhatItCannotMake(t *testing.T) {
	f := newFolder(t)
	wantText(t, f.stormplace(2, "generate", "huge").stderr, "paper")
	wantText(t, f.stormplace(2, "generate", "team", "--count", "2").stderr, "--out-dir")
	wantText(t, f.stormplace(2, "generate", "team", "--fill", "0").stderr, "above 0")
	wantText(t, f.stormplace(2, "generate", "team", "--executors", "500001").stderr, "500000")
}
