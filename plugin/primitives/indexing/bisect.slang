// Binary search in the tensor `keys`, of type Key.
#pragma once

// How many of the `count` rising keys from `first` on are below `key`, or also equal to it.
uint count_before(uint first, uint count, Key.Value key, bool or_equal) {
  uint passed = 0;
  while (count > 0) {
    uint half_count = count / 2;
    Key.Value middle = keys().load(int(first + passed + half_count));
    bool before = or_equal ? !(key < middle) : middle < key;
    passed += before ? half_count + 1 : 0;
    count = before ? count - half_count - 1 : half_count;
  }
  return passed;
}
