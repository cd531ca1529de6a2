// Passes a fault on from one verdict to another, whose work uses the first one's results.

TENSOR(0, Uint32, source)
TENSOR(1, Uint32, heir)

[shader("compute")]
[numthreads(1, 1, 1)]
void main() {
  if (heir().load(0) == 0) heir().store(0, source().load(0));
}
