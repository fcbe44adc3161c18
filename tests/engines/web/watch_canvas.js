// node watch_canvas.js URL [HOST_RULE]: prints what a page downloads, what its footer says, and how much of its canvas
// changes from one picture to a later one, once there is such a change.
import { openTab } from "./chromium.js";

const page = await openTab({ hostRule: process.argv[3] });
const downloads = [];
page.on("request", (request) => downloads.push(request.url()));
await page.goto(process.argv[2]);
await page.waitForSelector("canvas");

const changedShare = await page.evaluate(async () => {
  // A WebGL canvas can be read only in the animation frame that drew it, and the page's own callback comes first.
  const readPixels = async () => {
    await new Promise((resolve) => setTimeout(resolve, 500));
    await new Promise(requestAnimationFrame);
    const copy = document.createElement("canvas").getContext("2d");
    copy.drawImage(document.querySelector("canvas"), 0, 0, 300, 150);
    return new Uint32Array(copy.getImageData(0, 0, 300, 150).data.buffer);
  };
  // The characters' arrival is one change. Only their motion makes several in a row.
  const shares = [];
  for (let last = await readPixels(); shares.length < 4;) {
    const pixels = await readPixels();
    const share = pixels.filter((pixel, index) => pixel !== last[index]).length / pixels.length;
    if (share > 0) shares.push(share);
    else shares.length = 0;
    last = pixels;
  }
  return Math.min(...shares);
});
const footer = await page.evaluate(() => document.querySelector("footer")?.textContent);
console.log(JSON.stringify({ changedShare, footer, downloads }));
process.exit();
