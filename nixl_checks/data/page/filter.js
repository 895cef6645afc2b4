"use strict";
const check = document.getElementById("check");
const path = document.getElementById("path");
const findings = [...document.querySelectorAll(".finding")];

function filter() {
  const wanted = path.value.trim().toLowerCase();
  for (const finding of findings) {
    const otherCheck = check.value !== "" && finding.dataset.check !== check.value;
    finding.hidden = otherCheck || !finding.dataset.path.toLowerCase().includes(wanted);
  }
  const shown = findings.filter((finding) => !finding.hidden).length;
  document.getElementById("shown").textContent = `${shown} of ${findings.length} shown`;
}

if (check) {
  check.addEventListener("input", filter);
  path.addEventListener("input", filter);
  filter();
}
