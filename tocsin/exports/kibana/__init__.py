"""The Kibana dashboard, as saved objects in the shapes of Kibana 8, which 9 also imports."""
