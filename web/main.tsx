import { render } from "preact";
import "uplot/dist/uPlot.min.css";
import "./styles/theme.css";
import "./styles/layout.css";
import "./styles/controls.css";
import "./styles/data.css";
import "./styles/table.css";
import { App } from "./app.js";
import { ignoreRepeats } from "./repeats.js";

ignoreRepeats();
render(<App />, document.getElementById("app") as HTMLElement);
