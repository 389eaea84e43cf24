const browser =
  "addEventListener atob Blob clearTimeout devicePixelRatio document fetch getComputedStyle history ImageData location " +
  "matchMedia Path2D requestAnimationFrame ResizeObserver setTimeout TextEncoder URL URLSearchParams window";
const rules =
  "eqeqeq no-const-assign no-dupe-keys no-eval no-implied-eval no-redeclare no-undef no-unreachable no-unused-vars no-var prefer-const";
const asMarkup = ["innerHTML", "outerHTML", "insertAdjacentHTML"].map((property) => ({
  property,
  message: "Pages' text must stay text.",
}));

export default [
  {
    files: ["src/antmap/report/web/*.js"],
    languageOptions: { globals: Object.fromEntries(browser.split(" ").map((name) => [name, "readonly"])) },
    rules: {
      ...Object.fromEntries(rules.split(" ").map((name) => [name, "error"])),
      "no-restricted-properties": ["error", ...asMarkup],
    },
  },
];
