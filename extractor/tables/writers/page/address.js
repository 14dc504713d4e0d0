// All that the page shows follows from its address, so reload, Back and a copied link work.

const state = () => new URLSearchParams(location.hash.slice(1));

// `changes` has a text or a list for each name, or null to remove it.
function address(changes) {
  const next = state();
  for (const [name, values] of Object.entries(changes)) {
    next.delete(name);
    for (const value of [values].flat()) if (value) next.append(name, value);
  }
  return `#${next}`;
}

// Filters are kept from one view to the next.
const viewAddress = (view, more) =>
  address({ view, benchmark: null, metric: null, setting: null, all: null, sort: null, paper: null, figure: null, ...more });

function go(target) {
  history.pushState(null, "", target);
  draw();
}

// For typing, where Back should not undo each letter.
function amend(changes) {
  history.replaceState(null, "", address(changes));
  draw();
}
