// Attention's three passes, over the products that the including file defines. The forward one
// keeps a running peak and total for each query (Milakov and Gimelshein, 2018). The two of the
// gradient work the scores out again from those (Dao, 2023), and each sum has one owner.
// Variants: FORWARD, BY_KEYS (with neither, the queries' gradient), INPUT (the element type of the
// queries, keys and values), and width (of a group's slice of the results).

#include "attention_scores.slang"

#define QUERY_ROWS(first) Rows(query(), p.query, place, first, p.queries, p.depth)
#define KEY_ROWS(first) Rows(key(), p.key, place, first, p.keys, p.depth)
#define VALUE_ROWS(first) Rows(value(), p.value, place, first, p.keys, p.value_depth)
#define D_OUTPUT_ROWS(first) Rows(d_output(), p.d_output, place, first, p.queries, p.value_depth)

float sum_of(float4 x) { return (x.x + x.y) + (x.z + x.w); }

// One quad for each of four queries, as four vectors over the queries.
[ForceInline] float4[4] load_records(Tensor<Float32> tensor, int origin, uint first) {
  float4 fields[4];
  EACH_OWN {
    let record = tensor.load4(origin + 4 * int(min(first + i, p.queries - 1)));
    EACH_OTHER fields[j][i] = record[j];
  }
  return fields;
}

[ForceInline] void store_records(Tensor<Float32> tensor, int origin, Place place, float4 x,
                                 float4 y, float4 z) {
  EACH_OWN {
    uint row = place.own_start + place.own() + i;
    if (place.other() == 0 && row < p.queries) {
      tensor.store4(origin + 4 * int(row), to_array(float4(x[i], y[i], z[i], 0)));
    }
  }
}

#if FORWARD

[shader("compute")]
[numthreads(threads, 1, 1)]
void main(uint3 group: SV_GroupID, uint local: SV_GroupIndex) {
  Place place = Place(group.x, local);
  float scale = score_scale();
  // Each slice has statistics of its own, so that no group reads what another writes.
  int records = place.offset(p.statistics, 0) + int(place.column / width) * p.statistics.column;
  float4 peak = lowest, total = 0, keeps_any = 0;
  if (p.begin != 0) {
    let earlier = load_records(statistics(), records, place.own_start + place.own());
    peak = earlier[0];
    total = place.other() == 0 ? earlier[1] : 0;
    keeps_any = earlier[2];
  }
  float4 first_peak = peak;

  Sums sums;
  clear(sums, place, 0);
  bool can_skip = false;
  for (uint start = p.begin; start < p.end; start += side) {
    place.refresh(start);
    for (; start < p.end && is_hidden(place, start); start += side) {
      if (!can_skip) can_skip = all_agree(place, all(outweighs_fill(peak)));
      if (!can_skip) break;
    }
    if (start >= p.end) break;
    Sight sight = look(place, start);
    Scores scores = dots(place, QUERY_ROWS(place.own_start), KEY_ROWS(start));
    finish_scores(scores, sight, place, start, scale);
    float4 new_peak = peak;
    EACH_BLOCK EACH_OWN {
      float4 x = select(sight.exists(b), scores[4 * b + i], lowest);
      new_peak[i] = max(new_peak[i], max(max(x.x, x.y), max(x.z, x.w)));
    }
    new_peak = join_row(place, new_peak, true);
    float4 correction = weight_of(peak - new_peak);
    peak = new_peak;
    total *= correction;
    EACH_BLOCK EACH_OWN {
      float4 weights = select(sight.exists(b), weight_of(scores[4 * b + i] - peak[i]), 0);
      total[i] += sum_of(weights);
      if (any(and(sight.exists(b), sight.is_kept(b, i)))) keeps_any[i] = 1;
      scores[4 * b + i] = select(sight.is_kept(b, i), weights, 0);
    }
    accumulate(sums, place, correction, scores, VALUE_ROWS(start));
  }

  total = join_row(place, total, false);
  keeps_any = join_row(place, keeps_any, true);
  store_records(statistics(), records, place, peak, total, keeps_any);
  // A row that keeps no weight is zero, even where the softmax gives NaN.
  float4 scales = p.is_last != 0 ? select(keeps_any != 0, p.weight_scale / total, 0) : 1;
  Target result = {target(), p.target, p.queries, p.value_depth, weight_of(first_peak - peak), scales};
  write(sums, place, result);
}

#else

// For a query: its peak, the inverse of its total, and the mean of the softmax's gradient over its
// row, weighted by the softmax.
typealias Summaries = Array<float4, 4>;

// Turns scores into their weights, and the gradients of those into the scores' own. It takes one
// other row of each block at a time, and rotates the rest. `own` is for own rows that are queries.
[ForceInline] void differentiate(inout Scores scores, inout Scores gradients, Sight sight,
                                 Place place, uint other_start, Summaries own, float scale) {
  ROW_LOOP for (int j = 0; j < 4; j++) {
    EACH_BLOCK {
      Summaries of = own;
#if BY_KEYS
      uint query = min(other_start + place.other() + 4 * b + j, p.queries - 1);
      let record = summary().load4(place.offset(p.summary, query));
      EACH_OWN of[i] = record[i];
#endif
      uint word = 4 * b + j < sight.remaining ? sight.words[b] : 0;
      bool4 is_seen = bits_of_column(word, j), is_kept = bits_of_column(word >> 16, j);
      float4 x, gradient;
      EACH_OWN x[i] = scores[4 * b + i].x;
      EACH_OWN gradient[i] = gradients[4 * b + i].x;
#if SPARING
      x = slab_quad(square_slot(place, j));
#endif
      float4 softmax = weight_of(min(x - of[0], 0)) * of[1];
      float4 centred = select(is_kept, gradient * p.weight_scale, 0) - of[2];
      gradient = select(is_seen, softmax * centred * scale, 0);
      x = select(is_kept, softmax * p.weight_scale, 0);
      EACH_OWN gradients[4 * b + i] = float4(gradients[4 * b + i].yzw, gradient[i]);
#if SPARING
      set_slab_quad(square_slot(place, j), x);
#else
      EACH_OWN scores[4 * b + i] = float4(scores[4 * b + i].yzw, x[i]);
#endif
    }
  }
}

#if !BY_KEYS

[shader("compute")]
[numthreads(threads, 1, 1)]
void main(uint3 group: SV_GroupID, uint local: SV_GroupIndex) {
  Place place = Place(group.x, local);
  float scale = score_scale();
  let saved = load_records(statistics(), place.offset(p.statistics, 0), place.own_start + place.own());
  float4 peak = saved[0], inverse_total = 1 / saved[1], mean = 0;
  // That mean is the dot product of the output and its gradient.
  Rows outputs = Rows(other(), p.other, place, place.own_start, p.queries, p.value_depth);
  Rows d_outputs = D_OUTPUT_ROWS(place.own_start);
  for (uint column = 4 * (place.local % across); column < p.value_depth; column += 4 * across) {
    EACH_OWN mean[i] += dot(outputs.quad(place.own() + i, column), d_outputs.quad(place.own() + i, column));
  }
  mean = join_row(place, mean, false);
  if (place.column == 0) {
    store_records(summary(), place.offset(p.summary, 0), place, peak, inverse_total, mean);
  }
  Summaries own = {peak, inverse_total, mean, float4(0)};

  Sums sums;
  clear(sums, place, 0);
  for (uint start = p.begin; start < p.end; start += side) {
    place.refresh(start);
    while (start < p.end && is_hidden(place, start)) start += side;
    if (start >= p.end) break;
    Sight sight = look(place, start);
    Scores scores = dots(place, QUERY_ROWS(place.own_start), KEY_ROWS(start));
    finish_scores(scores, sight, place, start, scale);
#if SPARING
    put_in_square(place, scores);
#endif
    Scores gradients = dots(place, d_outputs, VALUE_ROWS(start));
    place.refresh(start + 1);
    differentiate(scores, gradients, sight, place, start, own, scale);
    accumulate(sums, place, 1, gradients, KEY_ROWS(start));
  }
  place.refresh(p.end);
  Target result = {target(), p.target, p.queries, p.depth, float4(1), float4(1)};
  write(sums, place, result);
}

#else

[shader("compute")]
[numthreads(threads, 1, 1)]
void main(uint3 group: SV_GroupID, uint local: SV_GroupIndex) {
  Place place = Place(group.x, local);
  float scale = score_scale();
  int records = place.offset(p.summary, 0);
  Sums key_sums, value_sums;
  clear(key_sums, place, 0);
  clear(value_sums, place, 1);
  for (uint start = p.begin; start < p.end; start += side) {
    place.refresh(start);
    for (; start < p.end && is_hidden(place, start); start += side) {
      float4 peak = load_records(summary(), records, start + 4 * (place.local % (side / 4)))[0];
      if (!all_agree(place, all(outweighs_fill(peak)))) break;
    }
    if (start >= p.end) break;
    Sight sight = look(place, start);
    Scores scores = dots(place, KEY_ROWS(place.own_start), QUERY_ROWS(start));
    finish_scores(scores, sight, place, start, scale);
#if SPARING
    put_in_square(place, scores);
#endif
    Scores gradients = dots(place, VALUE_ROWS(place.own_start), D_OUTPUT_ROWS(start));
    differentiate(scores, gradients, sight, place, start, {}, scale);
#if SPARING
    accumulate_square(value_sums, place, D_OUTPUT_ROWS(start));
#else
    accumulate(value_sums, place, 1, scores, D_OUTPUT_ROWS(start));
#endif
    accumulate(key_sums, place, 1, gradients, QUERY_ROWS(start));
  }
  Target d_key = {target(), p.target, p.keys, p.depth, float4(1), float4(1)};
  write(key_sums, place, d_key);
  Target d_value = {other(), p.other, p.keys, p.value_depth, float4(1), float4(1)};
  write(value_sums, place, d_value);
}

#endif
#endif
