// cloud.js - tens of thousands of points in a chart. Chart.js would keep an object and draw a path
// for each, so they are painted here, and it is given only the one under the pointer.

const CLOUD_DOT_PIXELS = 2;
const CLOUD_REACH_PIXELS = 6;

/**
 * A plug-in that paints the first dataset's `cloud`, which is a list of points.
 * @type {ChartPart}
 */
const cloudPainter = {
  id: 'cloud',

  afterDataLimits(/** @type {ChartPart} */ chart, /** @type {ChartPart} */ {scale}) {
    for (const point of chart.data.datasets[0].cloud) {
      scale.min = Math.min(scale.min, point[scale.axis]);
      scale.max = Math.max(scale.max, point[scale.axis]);
    }
  },

  beforeDatasetsDraw(/** @type {ChartPart} */ {ctx, data, scales}) {
    ctx.fillStyle = data.datasets[0].backgroundColor;
    for (const {x, y} of data.datasets[0].cloud) {
      ctx.fillRect(Math.round(scales.x.getPixelForValue(x) - CLOUD_DOT_PIXELS / 2),
        Math.round(scales.y.getPixelForValue(y) - CLOUD_DOT_PIXELS / 2), CLOUD_DOT_PIXELS, CLOUD_DOT_PIXELS);
    }
  },

  beforeEvent(/** @type {ChartPart} */ chart, /** @type {ChartPart} */ {event, replay}) {
    const [dataset] = chart.data.datasets;
    if (replay) return;
    let [nearest, reach] = [undefined, CLOUD_REACH_PIXELS];
    for (const point of dataset.cloud) {
      const distance = Math.hypot(
        chart.scales.x.getPixelForValue(point.x) - event.x, chart.scales.y.getPixelForValue(point.y) - event.y);
      if (distance < reach) [nearest, reach] = [point, distance];
    }
    if (nearest === dataset.data[0]) return;
    chart.tooltip.setActiveElements([], event);
    chart.setActiveElements([]);
    dataset.data = nearest ? [nearest] : [];
    chart.update();
  },
};
