// Hue, measured in sixths of a turn from red.

import math;

float brightest(float3 rgb) { return max(rgb.r, max(rgb.g, rgb.b)); }
float darkest(float3 rgb) { return min(rgb.r, min(rgb.g, rgb.b)); }

// From 0 to 6. Grey has 0.
float hue_of(float3 rgb) {
  float top = brightest(rgb), chroma = top - darkest(rgb);
  float primary = rgb.r == top ? (rgb.g < rgb.b ? 6 : 0) : rgb.g == top ? 2 : 4;
  float lean = rgb.r == top ? rgb.g - rgb.b : rgb.g == top ? rgb.b - rgb.r : rgb.r - rgb.g;
  return chroma > 0 ? primary + divide(lean, chroma) : 0;
}

float saturation_of(float3 rgb) {
  float top = brightest(rgb);
  return top > 0 ? divide(top - darkest(rgb), top) : 0;
}

// The colour of this hue whose brightest channel is `top`, and whose darkest is `chroma` less.
float3 colour_of(float hue, float top, float chroma) {
  float3 pure = saturate(float3(abs(hue - 3) - 1, 2 - abs(hue - 2), 2 - abs(hue - 4)));
  return top - chroma * (1 - pure);
}
