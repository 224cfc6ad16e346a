// The page that `jheft open` serves.
import { createRoot } from "react-dom/client";
import { followSystemTheme } from "../theme";
import { App } from "./app";

followSystemTheme();
const host = document.getElementById("app");
if (host) createRoot(host).render(<App />);
