package api

func (s *Server) routeConnect(routeFunc) {}
