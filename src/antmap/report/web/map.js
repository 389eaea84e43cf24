const data = JSON.parse(document.getElementById("data").textContent);
const canvas = document.querySelector("canvas");
const tip = document.getElementById("tip");
const pageAt = new Map(data.x.map((x, page) => [`${x},${data.y[page]}`, page]));
const [width, height] = [data.x, data.y].map((values) => values.reduce((a, b) => Math.max(a, b)) + 1);
let scale = 0.9 * Math.min(innerWidth / width, innerHeight / height);
let left = (innerWidth - width * scale) / 2;
let top = (innerHeight - height * scale) / 2;

function draw() {
  canvas.width = innerWidth * devicePixelRatio;
  canvas.height = innerHeight * devicePixelRatio;
  const pen = canvas.getContext("2d");
  pen.scale(devicePixelRatio, devicePixelRatio);
  data.topic.forEach((topic, page) => {
    pen.fillStyle = data.topics[topic].colour;
    pen.fillRect(left + data.x[page] * scale, top + data.y[page] * scale, 0.9 * scale, 0.9 * scale);
  });
  Object.assign(pen, { font: "600 14px system-ui", textAlign: "center", fillStyle: "#222", strokeStyle: "#fff", lineWidth: 4, lineJoin: "round" });
  for (const { name, anchor } of data.topics) {
    const place = [left + (anchor[0] + 0.5) * scale, top + (anchor[1] + 0.5) * scale];
    pen.strokeText(name, ...place);
    pen.fillText(name, ...place);
  }
}

canvas.addEventListener("pointermove", (event) => {
  if (event.buttons) {
    left += event.movementX;
    top += event.movementY;
    draw();
  }
  const page = pageAt.get(`${Math.floor((event.x - left) / scale)},${Math.floor((event.y - top) / scale)}`);
  tip.hidden = page === undefined;
  if (tip.hidden) return;
  tip.textContent = `${data.title[page]}\n${data.id[page]}\n${data.topics[data.topic[page]].name}`;
  Object.assign(tip.style, { left: `${event.x + 12}px`, top: `${event.y + 12}px` });
});
canvas.addEventListener("wheel", (event) => {
  event.preventDefault();
  const factor = Math.exp(-event.deltaY / 500);
  scale *= factor;
  left = event.x + (left - event.x) * factor;
  top = event.y + (top - event.y) * factor;
  draw();
});
addEventListener("resize", draw);
draw();
