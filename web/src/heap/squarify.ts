export interface Rectangle {
  left: number;
  top: number;
  width: number;
  height: number;
}

/**
 * A rectangle inside `bounds` for each weight, largest first, as near to square as rows allow (Bruls, Huizing
 * and van Wijk's method). `bounds` stands for `total`, so whatever the weights lack of it stays empty.
 */
export function squarify(weights: number[], total: number, bounds: Rectangle): Rectangle[] {
  const areas = weights.map((weight) => (weight / total) * bounds.width * bounds.height);
  const placed: Rectangle[] = [];
  const free = { ...bounds };
  while (placed.length < areas.length) {
    const first = placed.length;
    const isColumn = free.width >= free.height;
    const side = isColumn ? free.height : free.width;
    const worstAspect = (sum: number, smallest: number): number => Math.max((side ** 2 * areas[first]) / sum ** 2, sum ** 2 / (side ** 2 * smallest));
    let [sum, end] = [areas[first], first + 1];
    while (end < areas.length && worstAspect(sum + areas[end], areas[end]) <= worstAspect(sum, areas[end - 1])) sum += areas[end++];

    const thickness = sum / side;
    let along = 0;
    for (const area of areas.slice(first, end)) {
      const length = area / thickness;
      placed.push(
        isColumn
          ? { left: free.left, top: free.top + along, width: thickness, height: length }
          : { left: free.left + along, top: free.top, width: length, height: thickness },
      );
      along += length;
    }
    free[isColumn ? "left" : "top"] += thickness;
    free[isColumn ? "width" : "height"] -= thickness;
  }
  return placed;
}
