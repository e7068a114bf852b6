// The server renders every page. These add the map, live updates and small comforts.

import { improveForms } from "./forms.js";
import { keepLive } from "./live.js";
import { EventMap } from "./map.js";

const mapElement = document.getElementById("map");
const map = mapElement && new EventMap(mapElement);
const showMarks = () => map?.show(JSON.parse(document.getElementById("marks").textContent));

showMarks();
improveForms();
const connection = document.getElementById("connection");
if (connection) keepLive(connection, showMarks);
