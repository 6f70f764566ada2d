package api

func (s *Server) routeManifests(routeFunc) {}
